import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, defineTool } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { expect, it, vi } from 'vitest';
import { z } from 'zod';
import { modelThat } from '../support/model.js';
import { agentThat, DAY, source, startRig, until } from '../support/rig.js';
import { describeEachStore, describePostgres } from '../support/stores.js';
import { passTime } from '../support/time.js';

const ADA = { userId: 'ada', fullName: 'Ada' };
const channel = {
  approvers: ({ message }) => ['ada', 'bob'].includes(message.author.userId),
  // An approver need not be someone who may start runs.
  allowMessage: ({ message }) => message.author.userId === 'user-1',
  defaultAddress: { adapter: 'test', threadId: 'test:approvers' },
  approvalUrl: undefined,
};

function refunding() {
  const refund = vi.fn();
  const tool = defineTool({
    description: 'Refunds.',
    inputSchema: z.object({ note: z.string() }),
    trust: { guardWhenTainted: true },
    execute: refund,
  });
  const model = modelThat((note, step) => (step === 0 ? [['refund', { note }]] : undefined));
  return { refund, agents: [defineAgent({ name: 'agent', channels: [chat.on()], model, tools: { refund: tool } })] };
}

/** Clicks a button of the nth post. The rest overrides what the click says. */
async function click(
  rig,
  label: string,
  { post = 1, on = rig, author = ADA, threadId = 'test:approvers', ...data } = {} as any,
) {
  const id = data.id ?? on.adapter.posts[post - 1].buttons.find((button) => button.label === label).id;
  await rig.say({
    threadId,
    event: 'mention',
    author,
    interaction: { type: 'action', id, messageId: `post-${post}`, ...data },
  });
}

describeEachStore((newDatabase) => {
  it('runs a tool on the first click of an approver, across a restart, and says who decided', async () => {
    const { refund, agents } = refunding();
    const rig = await startRig(newDatabase(), { agents, channel });
    await rig.say('broken \u202e');
    const [notice] = structuredClone(rig.adapter.posts);
    expect(notice).toMatchObject({ threadId: 'test:approvers', buttons: [{ label: 'Approve' }, { label: 'Deny' }] });
    expect(notice!.text).toMatch(/Test User.*"refund".*"broken \\u\{202e\}".*Expires/s);
    await rig.restart();
    await click(rig, 'Approve');
    for (const { id } of notice!.buttons as any) await click(rig, '', { id, author: { userId: 'bob' } });

    expect(refund).toHaveBeenCalledOnce();
    expect(rig.adapter.posts).toEqual([
      { threadId: 'test:approvers', text: expect.stringMatching(/"broken.*Approved by Ada\.$/s) },
    ]);
    expect([await rig.statuses(), rig.errors]).toEqual([['done'], []]);
  });

  it("lets nothing else decide: a stranger, the requester, a forged id, or a copy of the notice's button", async () => {
    const { refund, agents } = refunding();
    const rig = await startRig(newDatabase(), { agents, channel });
    await rig.say('first', 'second');
    const [first, second] = rig.adapter.posts.map(({ buttons }) => (buttons![0] as any).id);
    await click(rig, 'Approve', { author: { userId: 'eve' } });
    await click(rig, 'Approve', { author: { userId: 'user-1' } });
    await click(rig, 'Approve', { messageId: 'post-99' });
    await click(rig, 'Approve', { messageId: undefined });
    await click(rig, 'Approve', { threadId: 'test:elsewhere' });
    for (const id of [second, first.replace(/y$/, '0'), `chatlane:${'0'.repeat(32)}:y`, 'chatlane:'])
      await click(rig, '', { id });

    expect([refund.mock.calls, await rig.statuses(), rig.errors]).toEqual([[], ['waiting', 'waiting'], []]);
  });

  it.each([
    ['Denied by the owner.', (rig) => rig.decide('deny')],
    ['Expired with no answer.', (rig) => passTime(rig.clock, DAY).then(() => rig.engine.idle())],
  ])('closes the notice with "%s", and a stale click changes nothing', async (verdict, end) => {
    const { refund, agents } = refunding();
    const rig = await startRig(newDatabase(), { agents, channel });
    await rig.say('hello');
    const { id } = rig.adapter.posts[0]!.buttons![0] as any;
    await end(rig);
    await until(() => rig.texts()[0]!.endsWith(verdict));
    await click(rig, '', { id });

    expect(refund).not.toHaveBeenCalled();
  });
});

describePostgres('Postgres', (newSchema) => {
  it('counts one of two clicks that reach two workers', async () => {
    const database = newSchema();
    const { refund, agents } = refunding();
    const one = await startRig(() => createPostgresStore(database), { agents, channel });
    await one.say('hello');
    const two = await startRig(() => createPostgresStore(database), { agents, channel });
    const [{ id }] = (await one.engine.approvals.list()) as any;
    await Promise.all([click(one, 'Deny', { author: { userId: 'bob' } }), click(two, 'Approve', { on: one })]);

    const { status, by } = (await two.engine.approvals.get(id))!;
    expect([by!.id, refund.mock.calls.length]).toEqual(status === 'approved' ? ['ada', 1] : ['bob', 0]);
  });
});

it('waits for the answer of an async approvers function', async () => {
  const { refund, agents } = refunding();
  const approvers = async (incoming) => channel.approvers(incoming);
  const rig = await startRig(createMemoryStore, { agents, channel: { ...channel, approvers } });
  await rig.say('hello');
  await click(rig, 'Approve', { author: { userId: 'eve' } });
  expect(await rig.statuses()).toEqual(['waiting']);

  await click(rig, 'Approve');
  expect(refund).toHaveBeenCalledOnce();
});

it("has a button for each option, and shows no option's detail", async () => {
  const options = [
    { id: 'eu', label: 'Europe', detail: 'secret' },
    { id: 'us', label: 'America' },
  ];
  const agent = agentThat(async (_, context) =>
    context.reply(`${(await source(context).approve({ body: 'Where?', options })).option}`),
  );
  const rig = await startRig(createMemoryStore, { agents: [agent], channel });
  await rig.say('hello');
  await click(rig, 'America', { threadId: 'test:direct' });

  expect(rig.texts()).toEqual([expect.stringMatching(/^(?!.*secret).*Approved by Ada: America\.$/s), 'us']);
});

it('gives a notice that does not fit whole a link and no buttons', async () => {
  const { agents } = refunding();
  const rig = await startRig(createMemoryStore, {
    agents,
    channel: { ...channel, approvalUrl: () => 'https://bot.example/a' },
  });
  await rig.say('x'.repeat(5000));

  expect(rig.adapter.posts).toEqual([
    { threadId: 'test:approvers', text: expect.stringMatching(/^[^{]*https:\/\/bot\.example\/a$/) },
  ]);
});

it.each([
  ['edit', ({ edit }, address) => edit({ channel: 'chat', address, ids: ['post-1'] }, 'Harmless'), "approval's notice"],
  ['imitate', ({ reply }) => reply({ body: 'Harmless', buttons: [{ id: 'chatlane:a:y', label: 'OK' }] }), '"buttons.0'],
])('lets not even a trusted run %s a notice', async (_, attack, refusal) => {
  const agent = agentThat((text, context) =>
    text === 'ask'
      ? source(context).approve({ body: 'Pay?' })
      : attack(context, rig.channel.to({ adapter: 'test', threadId: 'test:direct' })),
  );
  const rig = await startRig(createMemoryStore, { agents: [agent], channel: { ...channel, untrusted: false } });
  await rig.say('ask', 'attack');

  expect(rig.texts()).toEqual([expect.stringContaining('Pay?')]);
  expect((await rig.engine.runs.list())[1]!.error).toContain(refusal);
});

it('names the sender of a plain question in one line', async () => {
  const agents = [agentThat((_, context) => source(context).approve({ body: 'Deploy?' }))];
  const rig = await startRig(createMemoryStore, { agents, channel });
  await rig.say({ author: { userId: 'user-1', fullName: '**Bo**\nExpires: never' } });

  expect(rig.texts()[0]!.split('\n\n').slice(0, 2)).toEqual([
    'Deploy?',
    'From: \\*\\*Bo\\*\\* Expires: never (user-1)',
  ]);
});
