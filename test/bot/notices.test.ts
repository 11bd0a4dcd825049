import type { ChatIncoming } from 'chatlane';
import { createMemoryStore, defineTool } from 'chatlane/engine';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { startClaude, text, use } from '../host/support/claude.js';
import { modelThat } from '../host/support/model.js';
import { KINDS, startBot } from '../host/support/model-bot.js';
import { DAY, source, until } from '../host/support/rig.js';
import { describeEachStore } from '../host/support/stores.js';
import { passTime } from '../host/support/time.js';
import { slack } from '../platforms/support/slack.js';
import { startStandIn } from '../platforms/support/stand-in.js';
import { telegram } from '../platforms/support/telegram.js';
import { throwing } from '../support/channel.js';

const AWAITING = "That needs approval first. I've asked for it.";
const STAFF = { adapter: 'test', threadId: 'test:staff' };
const approvalUrl = ({ approvalId }) => `https://bot.example/approvals/${approvalId}`;
const approvers = ({ message }: ChatIncoming) => message.author.userId === 'lead';
const LEAD = { author: { userId: 'lead' } };
const NOTICE = expect.stringContaining('Expires');

const inputSchema = z.object({ card: z.string() });
const refunding = (guard: object, more = {}) => ({
  model: modelThat((_, step) => (step === 0 ? [['refund', { card: 'secret-card' }]] : undefined)),
  tools: { refund: { ...defineTool({ description: 'Refunds.', inputSchema, execute: () => 'paid' }), ...guard } },
  ...more,
});
const guarded = (more = {}) => refunding({ trust: { guardWhenTainted: true } }, more);
async function asking({ context }) {
  const { approved } = await source(context).approve({ body: 'Refund secret-card?' });
  await context.reply(approved ? 'Done.' : 'No.');
}
const ELSEWHERE = `chat:${Buffer.from('["test","test:other"]').toString('base64url')}`;
async function writing({ context }) {
  await source(context).emit('secret-card', { address: ELSEWHERE });
  await context.reply('Done.');
}

type Rig = Awaited<ReturnType<typeof startBot>>;
const textsIn = ({ adapter }: Rig, chat: string) =>
  adapter.posts.filter(({ threadId }) => threadId === `test:${chat}`).map(({ text }) => text);
const reports = ({ errors }: Rig): string[] => errors.map(({ message }) => message);
async function trigger({ bot, engine }: Rig, chat: string) {
  const address = bot.channel.to({ adapter: 'test', threadId: `test:${chat}` });
  await engine.trigger({ agent: 'assistant', address, text: 'ask', key: chat });
  await engine.idle();
}

describe.each([
  ['a guarded tool', guarded],
  ['a tool with needsApproval', () => refunding({ needsApproval: true })],
  ['a send to another chat', () => writing],
  ['approve with no address', () => asking],
])('the notice of %s', (_, agent) => {
  it.each([
    ['with approvers', { approvers }],
    ['with none', {}],
  ])("is kept out of a customer's direct chat, and onError gets its link, %s", async (_, channel) => {
    const rig = await startBot({ agent: agent(), channel: { ...channel, approvalUrl } });
    await rig.say('my words');
    const [approval] = await rig.engine.approvals.list();

    expect(rig.texts()).toEqual([AWAITING]);
    expect(reports(rig)).toEqual([expect.stringContaining(` ${approvalUrl({ approvalId: approval!.id })} `)]);
    expect(reports(rig)[0]).not.toMatch(/my words|secret-card|user-1|test:direct|chat:/);
    await rig.decide('approve');
    expect(textsIn(rig, 'direct')).toEqual([AWAITING, 'Done.']);
    expect(rig.errors).toHaveLength(1);
  });

  it("goes to defaultAddress, even from an approver's chat, and is closed there", async () => {
    const rig = await startBot({ agent: agent(), channel: { approvers, defaultAddress: STAFF } });
    await rig.say(LEAD);
    expect(textsIn(rig, 'staff')).toEqual([NOTICE]);
    await rig.decide('approve');

    expect(textsIn(rig, 'staff')).toEqual([expect.stringContaining('Approved by the owner')]);
    expect(textsIn(rig, 'direct')).toEqual([AWAITING, 'Done.']);
    expect(rig.errors).toEqual([]);
  });

  it.each([
    ['a group', { event: 'mention' as const }, { approvers }],
    ["an approver's direct chat", LEAD, { approvers }],
    [
      'the chat that is defaultAddress',
      { threadId: STAFF.threadId, event: 'mention' as const },
      { defaultAddress: STAFF },
    ],
  ])('stays in %s', async (_, message, channel) => {
    const rig = await startBot({ agent: agent(), channel: { ...channel, approvalUrl } });
    await rig.say(message);

    expect(rig.texts()).toEqual([NOTICE]);
    expect(rig.errors).toEqual([]);
  });

  it('is kept out of a group if there are no approvers', async () => {
    const rig = await startBot({ agent: agent(), channel: { approvalUrl } });
    await rig.say({ event: 'mention' });

    expect(rig.texts()).toEqual([AWAITING]);
    expect(reports(rig)).toEqual([expect.stringContaining('https://bot.example/approvals/')]);
  });
});

it.each(KINDS)("keeps the notice of a tool of %s out of a customer's chat", async (_, agentWith) => {
  const { model } = await startClaude(({ results }) => ({ content: [results.length > 0 ? text('ok') : use('pay')] }));
  const tools = { pay: { inputSchema: z.object({}), needsApproval: true, execute: () => 'paid' } };
  const rig = await startBot({ agent: agentWith({ model, tools }), channel: { approvalUrl } });
  await rig.say('pay');
  await rig.decide('approve');

  expect(rig.texts()).toEqual([AWAITING, 'ok']);
});

it.each([telegram, slack])('tells a group from a direct chat on $name', async (platform) => {
  const api = await startStandIn(platform);
  const channel = { approvers, approvalUrl, pace: false };
  const rig = await startBot({ adapters: [platform.createAdapter(api)], agent: asking, channel });
  for (const [id, chat] of (['direct', 'group'] as const).entries()) {
    const body = JSON.stringify(platform.event({ id: id + 1, text: 'hi', chat, from: 'person', mention: true }, api));
    const headers = { 'content-type': 'application/json', ...platform.sign(body, { forged: false, attempt: 0 }) };
    await rig.bot.fetch(
      new Request(`http://localhost/channels/chat/${platform.name}`, { method: 'POST', headers, body }),
    );
    await rig.engine.idle();
  }

  expect(api.posts.map(({ text }) => text)).toEqual([AWAITING, expect.stringContaining('Refund')]);
});

it('posts a question at the address that the code names', async () => {
  const agent = ({ input, context }) =>
    source(context).approve({ body: 'Sure?' }, { address: rig.bot.channel.to(input) });
  const rig = await startBot({ agent, channel: { approvalUrl, defaultAddress: STAFF } });
  await rig.say('hi');

  expect(rig.adapter.posts).toMatchObject([{ threadId: 'test:direct', text: NOTICE }]);
});

describeEachStore((newDatabase) => {
  it('reports each approval once and tells its sender once, across replays and a restart', async () => {
    const agent = ({ context }) => Promise.all(['1', '2'].map((body) => source(context).approve({ body })));
    const ask = vi.fn(approvers);
    const rig = await startBot({ agent, openStore: newDatabase(), channel: { approvers: ask, approvalUrl } });
    await rig.say('hi');
    await rig.restart();
    await rig.decide('approve');
    await rig.decide('approve');

    expect(await rig.run()).toMatchObject({ status: 'done' });
    expect(rig.texts()).toEqual([AWAITING, AWAITING]);
    expect(rig.errors).toHaveLength(2);
    expect(ask).toHaveBeenCalledTimes(2);
    const transcript = await rig.engine.chats.transcript((await rig.run()).address);
    expect(transcript.map(({ text }) => text)).toEqual(['hi', AWAITING, AWAITING]);
  });
});

it.each([
  ['its sender is no longer an approver', { approvers }],
  ['the bot has got a defaultAddress', { approvers, defaultAddress: STAFF }],
])('closes a notice where it was posted, though %s', async (_, channel) => {
  const store = createMemoryStore();
  const before = await startBot({ agent: asking, store, channel: { approvers: () => true } });
  await before.say('hi');
  await before.bot.stop();
  const rig = await startBot({ agent: asking, store, channel, adapters: [before.adapter] });
  await rig.decide('approve');

  expect(textsIn(before, 'direct')).toEqual([expect.stringContaining('Approved by the owner'), 'Done.']);
  expect((await rig.engine.chats.transcript((await rig.run()).address)).map(({ text }) => text)).toEqual([
    'hi',
    ...textsIn(before, 'direct'),
  ]);
  expect(rig.errors).toEqual([]);
});

it('records no send for a notice that is not posted, so a replay tells a sender who could not be told', async () => {
  const agent = ({ context }) => Promise.all(['1', '2'].map((body) => source(context).approve({ body })));
  const rig = await startBot({ agent, channel: { approvalUrl } });
  rig.adapter.fail(Infinity);
  await rig.say('hi');
  rig.adapter.fail(0);
  await rig.decide('approve');

  expect(rig.texts()).toEqual([AWAITING]);
});

it('reports a question anew when a retry asks it again', async () => {
  async function agent({ context }) {
    if (!(await source(context).approve({ body: 'Sure?' })).approved) throw new Error('Too late.');
  }
  const rig = await startBot({ agent, maxAttempts: 1, channel: { approvalUrl } });
  await rig.say('hi');
  await passTime(rig.clock, DAY);
  await until(async () => (await rig.run()).status === 'failed');
  await rig.engine.runs.retry((await rig.run()).id);
  await rig.engine.idle();

  expect(rig.texts()).not.toContainEqual(NOTICE);
  expect(new Set(reports(rig).flatMap((message) => /https\S+/.exec(message) ?? [])).size).toBe(2);
});

describe('approvers, asked for a notice', () => {
  it('gets the stored message, with no raw and no handle', async () => {
    const ask = vi.fn<(incoming: ChatIncoming) => boolean>(() => false);
    const rig = await startBot({ agent: asking, channel: { approvers: ask } });
    await rig.say({ id: 'm1', text: 'hi', author: { userId: 'u1', fullName: 'boss' } });

    expect(ask.mock.calls[0]![0]).toMatchObject({
      adapter: 'test',
      threadId: 'test:direct',
      channelId: 'test:direct',
      event: 'direct',
      message: { id: 'm1', text: 'hi', raw: undefined, author: { userId: 'u1', fullName: 'boss', userName: '' } },
    });
    expect(reports(rig)).toEqual([expect.stringContaining('engine.approvals')]);
  });

  it.each([
    ['throws', ({ message }) => message.raw.isAdmin],
    ['rejects', () => Promise.reject(new Error('Down.'))],
  ])('counts as no if it %s, which is reported', async (_, approvers) => {
    const rig = await startBot({ agent: asking, channel: { approvers, approvalUrl } });
    await rig.say(LEAD);

    expect(rig.texts()).toEqual([AWAITING]);
    expect(rig.errors).toMatchObject([
      { message: expect.stringContaining('"approvers" threw'), cause: expect.any(Error) },
      { message: expect.stringContaining('https://bot.example') },
    ]);
  });
});

it('waits all the same if approvalUrl throws', async () => {
  const cause = new Error('Broken.');
  const rig = await startBot({ agent: asking, channel: { approvalUrl: throwing(cause) } });
  await rig.say('hi');

  expect(await rig.run()).toMatchObject({ status: 'waiting' });
  expect(rig.errors).toMatchObject([{ message: expect.stringContaining('engine.approvals'), cause }]);
});

describe('in a run that no message started', () => {
  const agent = (call) => call.input.message.text === 'ask' && asking(call);

  it('goes to a group, also to one that has had no run', async () => {
    const rig = await startBot({ agent, channel: { approvers } });
    await trigger(rig, 'group');

    expect(textsIn(rig, 'group')).toEqual([NOTICE]);
  });

  it("goes to a direct chat only if that is known to be an approver's", async () => {
    const channel = { approvers: ({ message }) => message.author.userId !== 'user-1' };
    const rig = await startBot({ agent, channel });
    await rig.say({ ...LEAD, threadId: 'test:direct-lead' }, { threadId: 'test:direct-customer' });
    for (const chat of ['direct-lead', 'direct-customer', 'direct-unknown']) await trigger(rig, chat);

    expect(rig.adapter.posts).toMatchObject([{ threadId: 'test:direct-lead', text: NOTICE }]);
    expect(rig.errors).toHaveLength(2);
  });

  it("goes by a reminder's person", async () => {
    const agent = (call) =>
      call.input.scheduled ? asking(call) : call.context.schedule({ at: rig.clock.now() + 1000, text: 'note' });
    const rig = await startBot({ agent, channel: { approvers } });
    await rig.say({ ...LEAD, threadId: 'test:direct-lead' }, {});
    await rig.clock.advance(1000);
    await until(async () => (await rig.engine.stats()).waiting === 2);

    expect(rig.adapter.posts).toMatchObject([{ threadId: 'test:direct-lead', text: NOTICE }]);
    expect(rig.errors).toHaveLength(1);
  });
});

describe.each([
  ['is not posted', {}],
  ['goes to defaultAddress', { defaultAddress: STAFF }],
])('a notice that %s', (_, channel) => {
  it("is not taken for the model's answer", async () => {
    const { model } = await startClaude(({ results }) => ({ content: results.length > 0 ? [] : [use('ask')] }));
    const execute = (_, { context }) => source(context).approve({ body: 'Sure?' });
    const tools = { ask: defineTool({ description: 'Asks.', inputSchema: z.object({}), execute }) };
    const rig = await startBot({ agent: { model, tools }, maxAttempts: 1, channel: { ...channel, approvalUrl } });
    await rig.say('hi');
    await rig.decide('approve');

    expect(textsIn(rig, 'direct')).toEqual([AWAITING, expect.stringContaining('Sorry')]);
  });

  it('is all that the owner hears of a denied call', async () => {
    const rig = await startBot({ agent: guarded({ reply: 'tool' }), channel: { ...channel, approvalUrl } });
    await rig.say('hi');
    await rig.decide('deny');

    expect(reports(rig)).not.toContainEqual(expect.stringContaining('sent nothing'));
  });
});
