import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, Engine } from 'chatlane/engine';
import { describe, expect, it, onTestFinished } from 'vitest';
import { CLICKS, startInteractive } from './support/interactions.js';
import { RICH_PLATFORMS } from './support/rich.js';

const ELSEWHERE = { body: '*a* _b_ @ada <!channel>' };

/** An agent on a real adapter that wants to write to another chat, and so has to ask. */
async function asking(name: string, channel: object) {
  const bot = await startInteractive(name, [], { channel });
  await bot.channel.stop();
  const receipts: string[] = [];
  const { send } = bot.channel;
  bot.channel.send = async (...sending) => {
    const receipt = await send(...sending);
    receipts.push(...receipt.ids);
    return receipt;
  };
  const address = bot.channel.to({ adapter: name, threadId: `${name}:elsewhere` });
  const agent = defineAgent({
    name: 'agent',
    channels: [chat.on()],
    run: ({ context }) =>
      context.channels
        .findOneOrFail('chat')
        .emit(ELSEWHERE, { address })
        .catch(() => {}),
  });
  const onError = (error: Error) => bot.errors.push(error);
  const engine = new Engine({
    store: createMemoryStore(),
    agents: [agent],
    channels: [bot.channel],
    clock: bot.host.clock,
    onError,
  });
  await engine.start();
  onTestFinished(() => engine.stop());
  await bot.say(name === 'github' ? { mention: true } : {});
  await engine.idle();
  return { ...bot, engine, noticeId: receipts[0]! };
}

describe.each(RICH_PLATFORMS.filter(({ name }) => name in CLICKS))('$name', ({ name }) => {
  it("shows what is asked exactly, and takes only an approver's click", async () => {
    let isApprover = false;
    const bot = await asking(name, { approvers: () => isApprover, privateNotices: false });
    const [{ id }] = (await bot.engine.approvals.list()) as any;
    expect(bot.chat.messages()).toMatchObject([
      {
        pings: false,
        code: [expect.stringContaining(ELSEWHERE.body)],
        buttons: [{ label: 'Approve' }, { label: 'Deny' }],
      },
    ]);
    const click = bot.clicker(bot.noticeId);

    expect([await bot.act(click()), (await bot.engine.approvals.get(id))!.status]).toEqual([200, 'pending']);
    isApprover = true;
    // The helper clicks the first button, and the other chat does not exist.
    const request = JSON.parse(JSON.stringify(click()).replaceAll(`${id}:y`, `${id}:n`));
    expect([await bot.act(request), await bot.act(request)]).toEqual([200, 200]);
    await bot.engine.idle();

    expect(bot.chat.messages().at(-1)).toMatchObject({ text: expect.stringContaining('Denied by'), buttons: [] });
    expect([await bot.engine.runs.list(), bot.errors]).toMatchObject([[{ status: 'done' }], []]);
  });
});

it('links to the page where there are no buttons', async () => {
  const bot = await asking('github', { approvers: () => true, approvalUrl: () => 'https://bot.example/a' });

  expect(bot.shown()).toEqual([expect.stringMatching(/^[^{]*Approve or deny: https:\/\/bot\.example\/a$/)]);
});
