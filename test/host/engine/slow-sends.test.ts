import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, defineTool } from 'chatlane/engine';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { gate, testChannel } from '../../support/channel.js';
import { modelThat } from '../support/model.js';
import { agentThat, source, startRig, until } from '../support/rig.js';

it('posts a reply once, though it was still on its way when the run stopped for an approval', async () => {
  const network = gate();
  const agent = agentThat((_, context) =>
    Promise.all([
      source(context).emit({ body: 'One moment.' }),
      source(context).approve({ body: 'May I?' }, { address: owner }),
    ]),
  );
  const owner = testChannel().channel.to({ adapter: 'test', threadId: 'test:direct-owner' });
  const rig = await startRig(createMemoryStore, {
    agents: [agent],
    channel: { defaultAddress: owner },
    edit: (channel) =>
      channel.outbound.use(async function slowReplies(ctx, next) {
        if (ctx.message.kind === 'message') await network.opened;
        await next();
      }),
  });
  await rig.send();
  await until(() => rig.texts().length === 1);
  const [approval] = await rig.engine.approvals.list();
  await rig.engine.approvals.approve(approval!.id);
  await rig.clock.advance(100);

  network.open();
  await rig.engine.idle();

  expect(rig.texts()).toEqual([expect.stringContaining('May I?'), 'One moment.']);
  expect(await rig.statuses()).toEqual(['done']);
});

it("keeps the replies of one step's tools in the model's order, though the first is slower", async () => {
  const started = gate();
  const reply = defineTool({
    description: 'Replies after a while.',
    inputSchema: z.object({ body: z.string(), afterMs: z.number() }),
    async execute({ body, afterMs }, { context }) {
      started.open();
      await new Promise<void>((resolve) => rig.clock.setTimeout(resolve, afterMs));
      await source(context).emit({ body });
    },
  });
  const model = modelThat((_, step) =>
    step === 0
      ? [
          ['reply', { body: 'first', afterMs: 200 }],
          ['reply', { body: 'second', afterMs: 100 }],
        ]
      : undefined,
  );
  const rig = await startRig(createMemoryStore, {
    agents: [defineAgent({ name: 'agent', channels: [chat.on()], model, tools: { reply } })],
  });
  await rig.send();
  await started.opened;
  await rig.advance(300);

  expect(rig.texts()).toEqual(['first', 'second']);
});
