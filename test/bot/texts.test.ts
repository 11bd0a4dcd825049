import { render, replyOnFailure, replyOnRefusal, stopOnRequest, textWriter, ValidationError } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createMemoryStore, defineTool } from 'chatlane/engine';
import { createTestAdapter, createTestBot, executionContext, intakeContext, outboundContext } from 'chatlane/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { modelThat } from '../host/support/model.js';
import { agentThat, DAY, source, startRig, until } from '../host/support/rig.js';
import { passTime } from '../host/support/time.js';
import { testChannel, throwing } from '../support/channel.js';

const STAFF = { adapter: 'test', threadId: 'test:staff' };
const OWNER = { userId: '7', fullName: 'Ада' };
const SENDER = { userId: '1', fullName: 'Иван' };
const OPTIONS = [{ id: '1', label: 'Европа' }];
const inChat = { approvers: () => true, defaultAddress: STAFF };
const byLink = { approvalUrl: () => '/42', defaultAddress: STAFF };

const RUSSIAN = {
  failed: 'Сбой.',
  delayed: 'Задержка.',
  refused: 'Отказ.',
  unreadable: 'Нечитаемо.',
  stopped: 'Остановлено.',
  approvalTitle: 'Запрос',
  wantsTool: 'Инструмент.',
  wantsToWrite: 'Письмо.',
  from: ({ name, id }) => `От: ${name} ${id}`,
  expires: ({ at }) => `До: ${at.getUTCFullYear()}`,
  approveOrDeny: 'Решите',
  chooseOrDeny: 'Выберите',
  approveButton: 'Да',
  denyButton: 'Нет',
  approved: ({ by = 'Владелец', option = 'всё' }) => `${by} одобряет ${option}.`,
  denied: ({ by = 'Владелец' }) => `${by} против.`,
  expired: 'Истекло.',
  withdrawn: 'Отозвано.',
  awaitingApproval: 'Ждём.',
};
const NAMES = Object.keys(RUSSIAN);
const eachText = (text: (name: string) => unknown) => Object.fromEntries(NAMES.map((name) => [name, text(name)]));

const refund = defineTool({
  description: 'Refunds.',
  inputSchema: z.object({}),
  trust: { guardWhenTainted: true },
  execute: () => 'done',
});
const refunding = (more = {}) => ({
  model: modelThat((_, step) => (step === 0 ? [['refund', {}]] : undefined)),
  tools: { refund },
  reply: 'tool',
  ...more,
});
const asking =
  (options?) =>
  ({ context }) =>
    source(context).approve({ body: 'Можно?', options });

/** A bot whose `shown` holds every text and label that its chats have ever shown. */
function botWith(options, profile = {}) {
  const bot = createTestBot((offline) => createBot({ allowMessage: () => true, ...options, ...offline }));
  onTestFinished(() => bot.engine.stop());
  Object.assign((bot.adapter as any).chatlaneProfile, profile);
  const shown: string[] = [];
  bot.channel.outbound.before('prepare', async function watch(ctx, next) {
    await next();
    shown.push(ctx.text!, ...(ctx.message.buttons ?? []).map(({ label }) => label));
  });
  bot.channel.intake.use(function language(ctx, next) {
    ctx.meta.language = 'ru';
    return next();
  });
  async function say(message) {
    await bot.send({ author: SENDER, ...(typeof message === 'string' ? { text: message } : message) });
    await bot.replies();
  }
  function click(index: number) {
    const post = bot.adapter.posts.findLast(({ buttons }) => buttons)!;
    const { id } = post.buttons!.at(index) as any;
    return say({ author: OWNER, interaction: { type: 'action', id, messageId: bot.adapter.idOf(post) } });
  }
  return { ...bot, shown, say, click };
}

/** Plays each path on which a bot writes something of its own. */
async function playAll(texts) {
  const bots: ReturnType<typeof botWith>[] = [];
  async function started(options) {
    const bot = botWith({ texts, ...options });
    bots.push(bot);
    return bot;
  }

  const failing = await started({ agent: throwing(new ValidationError('No.')) });
  await failing.say('1');
  await failing.say({ text: '' });
  const refusing = await started({ agent: refunding(), channel: byLink, conversations: { authorize: () => false } });
  await refusing.say('1');
  const outage = Object.assign(new Error('Busy.'), { status: 429, retryAfterMs: 40_000 });
  const delayed = await started({ agent: throwing(outage) });
  await delayed.send('1');
  await until(() => delayed.shown.length > 0);

  const tool = await started({ agent: refunding({ conversation: false }), channel: inChat });
  for (const end of [() => tool.click(0), () => tool.click(-1), () => passTime(tool.clock, DAY)]) {
    await tool.say('1');
    await end();
    await until(() => tool.adapter.posts.every(({ buttons }) => !buttons));
  }
  await tool.say('1');
  await tool.say('stop');
  await until(() => tool.adapter.posts.every(({ buttons }) => !buttons));

  const choosing = await started({ agent: asking(OPTIONS), channel: inChat });
  await choosing.say('1');
  await choosing.click(0);
  await (await started({ agent: asking(OPTIONS), channel: byLink })).say('1');
  const address = failing.channel.to({ adapter: 'test', threadId: 'test:other' });
  const writing = ({ context }) => source(context).emit('Привет', { address });
  await (await started({ agent: writing, channel: byLink })).say('1');

  return {
    shown: bots.flatMap(({ shown }) => shown),
    problems: bots.flatMap(({ errors }) => errors.map(({ message }) => message)).filter((one) => /not used/.test(one)),
  };
}

describe('on every path', () => {
  it('leaves no English once all texts are replaced', async () => {
    const { shown, problems } = await playAll(RUSSIAN);
    // The call of a tool is shown as JSON.
    const prose = shown.join('\n').replaceAll(/```.*?```/gs, '');

    expect(prose.match(/[a-z]+/gi)).toBeNull();
    for (const text of Object.values(RUSSIAN)) if (typeof text === 'string') expect(prose).toContain(text);
    for (const text of ['От: Иван 1', 'До: 20', 'Ада одобряет всё.', 'Ада одобряет Европа.', 'Ада против.'])
      expect(prose).toContain(text);
    expect(prose).toContain('Решите: /42');
    expect(prose, "an agent's own question").toContain('Можно?');
    expect(problems).toEqual([]);
  });

  it('gives each function the adapter, the meta and its own facts', async () => {
    const texts = eachText((name) => vi.fn(() => name));
    await playAll(texts);
    const facts = {
      approvalTitle: { agent: 'assistant' },
      wantsTool: { agent: 'assistant', tool: 'refund' },
      wantsToWrite: { agent: 'assistant' },
      from: { id: '1', name: 'Иван' },
      expires: { at: expect.any(Date) },
      approved: { by: 'Ада' },
      denied: { by: 'Ада' },
      awaitingApproval: { agent: 'assistant', tool: 'refund' },
    };

    for (const name of NAMES)
      expect(texts[name], name).toHaveBeenCalledWith({ adapter: 'test', meta: { language: 'ru' }, ...facts[name] });
  });

  it.each([
    ['throws', throwing(new Error('Broken.'))],
    ['returns a blank', () => ' \n'],
    ['returns nothing', () => undefined],
    ['is async', () => Promise.reject(new Error('Broken.'))],
  ])('uses the default of a text that %s, and reports it', async (_, broken) => {
    const { shown, problems } = await playAll(eachText(() => broken));

    expect(shown.sort()).toEqual((await playAll(undefined)).shown.sort());
    expect(new Set(problems).size).toBe(NAMES.length);
  });
});

it('answers an unreadable message with "refused" if only that is replaced', async () => {
  const bot = botWith({ agent: asking(), texts: { refused: 'Отказ.' } });
  await bot.say({ text: '' });
  await until(() => bot.shown.length > 0);

  expect(bot.shown).toEqual(['Отказ.']);
});

it("keeps the stored question in English, for the owner's console", async () => {
  const bot = botWith({ agent: refunding(), channel: inChat, texts: RUSSIAN });
  await bot.say('1');

  expect(await bot.engine.approvals.list()).toMatchObject([{ title: 'Approval needed' }]);
});

describe('a replaced text in a notice', () => {
  async function noticeWith(texts, profile, channel = {}) {
    const adapter = createTestAdapter();
    Object.assign((adapter as any).chatlaneProfile, profile);
    const parts = testChannel({ ...inChat, ...byLink, ...channel, texts }, adapter);
    await parts.channel.start({ agents: [], dispatch: vi.fn() });
    onTestFinished(() => parts.channel.stop());
    const details = { from: { id: '1' } };
    await parts.channel.out({
      kind: 'approval',
      key: 'k',
      approvalId: 'a',
      body: 'Можно?',
      expiresAt: new Date(),
      details,
    });
    return { post: adapter.posts[0]!, errors: parts.errors.map(({ message }) => message) };
  }

  it('is escaped, and the sender stays on one line', async () => {
    const { post } = await noticeWith({ from: 'a\nb', expires: '*c*' }, {});

    expect(post.text).toBe('Можно?\n\na b\n\n\\*c\\*');
  });

  it('is counted, so that the notice gets a link if it no longer fits with buttons', async () => {
    const { post } = await noticeWith({ from: 'я'.repeat(200) }, { maxChars: 200 });

    expect(post).toEqual({ threadId: 'test:staff', text: expect.stringMatching(/: \/42$/) });
  });

  it('gives way to the default labels if the platform cannot take it on a button', async () => {
    const { post, errors } = await noticeWith({ denyButton: 'я'.repeat(21) }, { buttons: { labelChars: 20 } });

    expect(post.buttons).toMatchObject([{ label: 'Approve' }, { label: 'Deny' }]);
    expect(errors).toEqual([expect.stringMatching(/denyButton: the text was not used.*label/)]);
  });

  it('is not blamed on a platform that has no buttons', async () => {
    const { post, errors } = await noticeWith({ denyButton: 'Нет' }, { buttons: undefined });

    expect(post.text).toMatch(/Approve or deny: \/42$/);
    expect(errors).toEqual([]);
  });
});

describe('awaitingApproval', () => {
  const texts = { awaitingApproval: 'Ждём.' };
  const told = ({ adapter }) => adapter.posts.filter(({ text }) => text === 'Ждём.').map(({ threadId }) => threadId);
  const toStaff = (rig) => ({ address: rig.channel.to(STAFF) });
  async function rigThatAsks(run = (context, to) => source(context).approve({ body: '1' }, to), more = {}) {
    const agents = [agentThat((_, context) => run(context, toStaff(rig)), more)];
    const rig = await startRig(createMemoryStore, { agents, channel: { ...inChat, texts } });
    return rig;
  }

  it('is sent once for a request, also when the run is replayed before the decision', async () => {
    const rig = await rigThatAsks((context, to) =>
      Promise.all([source(context).approve({ body: '1' }, to), source(context).approve({ body: '2' })]),
    );
    await rig.say('1');
    const second = (await rig.engine.approvals.list()).find(({ body }) => body === '2')!;
    await rig.engine.approvals.approve(second.id);
    await rig.engine.idle();
    expect(rig.texts()).toContainEqual(expect.stringContaining('Approved by the owner'));
    await rig.decide('approve');

    expect(told(rig)).toEqual(['test:direct']);
    expect(await rig.statuses()).toEqual(['done']);
  });

  it('is not sent if the notice is in the same chat', async () => {
    const rig = await rigThatAsks((context) => source(context).approve({ body: '1' }));
    await rig.say('1');

    expect(rig.adapter.posts).toMatchObject([{ threadId: 'test:direct', buttons: [{}, {}] }]);
  });

  it('is not sent if the platform has refused the notice', async () => {
    const rig = await rigThatAsks();
    rig.adapter.fail(1, { status: 403 });
    await rig.say('1');

    expect(await rig.statuses()).toEqual(['waiting']);
    expect(rig.texts()).toEqual([]);
  });

  it('is not sent for a trigger or a reaction, since nobody waits', async () => {
    const channels = [testChannel().channel.on({ interactions: ['reaction'] })];
    const rig = await rigThatAsks(undefined, { channels });
    const address = rig.channel.to({ adapter: 'test', threadId: 'test:direct' });
    await rig.engine.trigger({ agent: 'agent', key: 'k', text: '1', address });
    await rig.say({ interaction: { type: 'reaction', emoji: '👎', added: true, messageId: 'post-0' } });

    expect(await rig.statuses()).toEqual(['waiting', 'waiting']);
    expect(told(rig)).toEqual([]);
  });

  it('is not sent in a paused chat, when a step asks', async () => {
    const bot = botWith({ agent: asking(), channel: inChat, texts });
    bot.engine.execution.use(async function askStaff(ctx) {
      await source(ctx).approve({ body: '1' }, toStaff(bot));
    });
    await bot.engine.chats.pause(bot.channel.to({ adapter: 'test', threadId: 'test:direct' }));
    await bot.say('1');

    expect(bot.adapter.posts).toMatchObject([{ threadId: 'test:staff' }]);
  });

  it('is reported if it cannot be sent, and the run waits all the same', async () => {
    const bot = botWith({ agent: refunding(), channel: inChat, texts });
    bot.channel.outbound.use((ctx, next) =>
      ctx.message.kind === 'message' ? Promise.reject(new Error('No.')) : next(),
    );
    await bot.say('1');

    expect(await bot.engine.runs.list()).toMatchObject([{ status: 'waiting' }]);
    expect(bot.errors).toMatchObject([{ message: expect.stringContaining('could not tell its sender') }]);
  });

  it.each(['guarded', 'asking'])("does not count as the agent's answer, with a tool that is %s", async (kind) => {
    const execute = (_, { context }) => source(context).approve({ body: '1' }, toStaff(bot));
    const tools = {
      refund: kind === 'guarded' ? refund : defineTool({ description: 'Asks.', inputSchema: z.object({}), execute }),
    };
    const agent = refunding({ reply: 'text', maxSteps: 1, tools });
    const bot = botWith({ agent, channel: inChat, texts: { ...texts, failed: 'Сбой.' } });
    // As a step would that sends the notices by mail.
    bot.channel.outbound.use(async (ctx, next) => (ctx.message.kind === 'approval' ? undefined : next()));
    await bot.say('1');
    await bot.engine.approvals.approve((await bot.engine.approvals.list())[0]!.id);

    expect(await bot.replies()).toEqual(['Ждём.', 'Сбой.']);
    expect(await bot.engine.runs.list()).toMatchObject([{ error: expect.stringContaining('nothing to send') }]);
  });
});

describe('a wrong text', () => {
  const bot = (options) => () =>
    createBot({ adapters: [createTestAdapter()], allowMessage: () => true, agent: () => {}, ...options });

  it.each([
    [bot({ texts: { faild: 'x' } }), /createBot: "texts".*"faild"/],
    [bot({ texts: { stopped: ' ' } }), /createBot: "texts.stopped": expected some text/],
    [bot({ channel: { texts: {} } }), /"channel.texts": give "texts" to createBot/],
    [() => testChannel({ texts: { failed: 'x' } as any }), /chatChannel: "texts".*"failed"/],
    [() => render({ texts: { expired: 'x' } as any }), /render: "texts".*"expired"/],
    [() => stopOnRequest({ text: 1 as any }), /stopOnRequest: "text": expected some text/],
    [() => replyOnFailure('x', { delayed: '' }), /replyOnFailure: "delayed": expected some text/],
    [() => replyOnRefusal(undefined as any), /replyOnRefusal: expected some text/],
  ])('is refused by name: %#', (create, message) => {
    expect(create).toThrow(message);
  });
});

it('lets a step of any stack write a text of its own', () => {
  const write = textWriter('greet', ({ adapter, meta }) => `${adapter} ${JSON.stringify(meta)}`, 'Hello.');

  for (const ctx of [intakeContext(), executionContext(), outboundContext()]) expect(write(ctx)).toBe('test {}');
  expect(textWriter('greet', undefined, 'Hello.')(intakeContext())).toBe('Hello.');
});
