import { createMemoryStore } from 'chatlane/engine';
import { expect, it } from 'vitest';
import { agentThat, source, startRig } from '../support/rig.js';

/** A tainted run on a plain channel that has no `defaultAddress`. */
async function start(run) {
  const rig = await startRig(createMemoryStore, {
    agents: [agentThat((_, context) => run(source(context), rig.channel.to({ adapter: 'test', threadId: 'test:x' })))],
    channel: { privateNotices: undefined },
  });
  await rig.say('hi');
  return rig;
}

it("keeps a guarded action and its link out of the sender's chat, and tells both sides", async () => {
  const rig = await start((chat, address) => chat.emit({ body: 'secret' }, { address }));

  expect(rig.texts()).toEqual([expect.not.stringMatching(/secret|\/approvals\//)]);
  expect(rig.errors).toMatchObject([{ message: expect.stringContaining('/approvals/') }]);
  await rig.decide('approve');
  expect(rig.adapter.posts.at(-1)).toEqual({ threadId: 'test:x', text: 'secret' });
});

it("posts the agent's own approve() in the source chat", async () => {
  const rig = await start((chat) => chat.approve({ body: 'Sure?' }));

  expect(rig.texts()).toEqual([expect.stringContaining('Approve or deny: /approvals/')]);
});
