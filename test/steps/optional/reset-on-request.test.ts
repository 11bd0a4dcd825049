import { chat, compose, includeQuotes, loadThread, resetOnRequest, when } from 'chatlane';
import { createMemoryStore, Engine } from 'chatlane/engine';
import { executionContext, runStep } from 'chatlane/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startBot } from '../../host/support/model-bot.js';
import { agentThat, until } from '../../host/support/rig.js';
import { describeEachStore } from '../../host/support/stores.js';
import { COMMANDS, startInteractive } from '../../platforms/support/interactions.js';
import { RICH_PLATFORMS } from '../../platforms/support/rich.js';
import { gate } from '../../support/channel.js';

const FORGOT = 'I have forgotten our conversation.';
const turns = [{ messages: [{ role: 'user' as const, content: 'tea' }], taint: [] }];

async function outcomeOf(options: object, input: object = {}, step = resetOnRequest()) {
  const ctx = executionContext({ text: '/new', turns, ...options });
  Object.assign(ctx.input.message, input);
  const { calledNext } = await runStep(step, ctx);
  return { calledNext, replies: ctx.replies, left: await ctx.memory?.load() };
}
const RESET = { calledNext: false, replies: [FORGOT], left: [] };
const PASSED = { calledNext: true, replies: [], left: turns };

it.each(['/new', '  /NEW\n', '/new@helpbot', '@helpbot, /new'])('takes %j as the request', async (text) => {
  expect(await outcomeOf({ text, event: 'mention', botMentions: ['@helpbot'] })).toEqual(RESET);
});

it.each<[string, object, object?]>([
  ['the bare word', { text: 'new' }],
  ['a longer command', { text: '/news' }],
  ['more words', { text: '/new idea' }],
  ['a question about it', { text: '/new?' }],
  ['a question in another script', { text: '/new؟' }],
  ['words in front of it', { text: '@Help Bot explain /new', event: 'mention' }],
  ["another bot's command", { text: '/new@otherbot', event: 'message' }],
  ["a button's value", { interaction: { type: 'action', id: 'pick', value: '/new' } }],
  ['an edit', { interaction: { type: 'edit' } }],
  ['a caption', { attachments: [{ type: 'image', data: Buffer.from('x') }] }],
  ['a forward', {}, { forwarded: { text: '/new' } }],
  ['a run that is skipped', { skipped: 'paused' }],
])('passes on %s', async (_, options, input) => {
  expect(await outcomeOf(options, input)).toEqual(PASSED);
});

it('says nothing for an agent with no memory', async () => {
  expect(await outcomeOf({ turns: undefined })).toEqual({ calledNext: true, replies: [] });
});

it('takes other words, and a text for each sender', async () => {
  const step = resetOnRequest({
    words: ['Von vorn', 'reset'],
    text: ({ adapter, meta }) => `${adapter} ${meta.lang as string}`,
  });
  const meta = { lang: 'de' };

  for (const text of ['von  VORN!', '/reset'])
    expect(await outcomeOf({ text, meta }, {}, step)).toEqual({ ...RESET, replies: ['test de'] });
  expect(await outcomeOf({ text: '/new' }, {}, step)).toEqual(PASSED);
});

it.each([{ words: [] }, { words: ['@bot'] }, { words: ['/'] }, { text: ' ' }, { text: 1 }, { word: 'x' }])(
  'refuses %j',
  (options) => {
    expect(() => resetOnRequest(options as never)).toThrow(/^resetOnRequest: .*(word|text)/);
  },
);

/** Answers with the number of messages that it remembers. */
const counter = (wait?: Promise<unknown>) => ({
  conversation: true,
  async run({ input, context }) {
    if (input.message.text === 'slow') await wait;
    await context.reply(`${context.history.length}`);
  },
});
const edit = (bot) => bot.execution.use(when(() => true, compose([resetOnRequest()])));

describeEachStore((newDatabase) => {
  it('waits its turn, lasts over a restart, and forgets nothing more on a redelivery', async () => {
    const slow = gate();
    const rig = await startBot({ agent: counter(slow.opened), edit, openStore: newDatabase() });
    const request = { id: 'request', text: '/new' };
    for (const message of ['one', 'slow', request]) await rig.send(message);
    slow.open();
    await rig.engine.idle();
    await rig.restart();
    await rig.say('two', request, 'three');

    expect(rig.texts()).toEqual(['0', '2', FORGOT, '0', '2']);
    expect(await rig.engine.erase({ adapter: 'test', authorId: 'user-1' })).toMatchObject({ runs: 5, turns: 3 });
  });

  it('has forgotten by the time it says so, even if it is then cancelled', async () => {
    const rig = await startBot({
      agent: counter(),
      openStore: newDatabase(),
      edit(bot) {
        edit(bot);
        bot.outbound.use(async (ctx, next) => {
          await next();
          if (ctx.message.body === FORGOT) await bot.engine.runs.cancel(ctx.runId);
        });
      },
    });
    await rig.say('one', '/new', 'two');

    expect((await rig.run(1)).skipped).toBe('cancelled');
    expect(rig.texts()).toEqual(['0', FORGOT, '0']);
  });

  it('forgets nothing more when its failed run is retried', async () => {
    const rig = await startBot({ agent: counter(), edit, openStore: newDatabase() });
    await rig.say('one');
    rig.adapter.fail(1, Object.assign(new Error('Forbidden'), { status: 403 }));
    await rig.say('/new', 'two');
    await rig.engine.runs.retry((await rig.engine.runs.list({ status: 'failed' }))[0]!.id);
    await rig.engine.idle();
    await rig.say('three');

    expect(rig.texts().slice(-3)).toEqual(['0', FORGOT, '2']);
  });
});

it('takes no trigger, scheduled note or message of a paused chat', async () => {
  const agent = {
    conversation: true,
    run: ({ input, context }) =>
      input.message.text === 'remind'
        ? context.schedule({ at: rig.clock.now() + 1000, text: '/new' })
        : context.reply(`${context.history.length}`),
  };
  const rig = await startBot({ agent, edit });
  await rig.say('remind');
  const { address } = await rig.run();
  await rig.clock.advance(1000);
  await until(() => rig.texts().length === 1);
  await rig.engine.trigger({ agent: 'assistant', address, text: '/new', key: 'a' });
  await rig.engine.idle();
  await rig.engine.chats.pause(address);
  await rig.say('/new', 'now');
  await rig.engine.chats.resume(address);
  await rig.engine.idle();

  expect(rig.texts()).toEqual(['1', '3', '7']);
});

it('keeps loadThread from fetching what was forgotten', async () => {
  let fetches = 0;
  const rig = await startBot({
    agent: counter(),
    edit(bot) {
      edit(bot);
      bot.execution.use(function countFetches(ctx, next) {
        ctx.threadMessages = async () => [{ id: `${++fetches}`, text: 'tea', fromBot: false }];
        return next();
      });
      bot.execution.use(loadThread(), 'loadThread');
    },
  });
  await rig.say('one', '/new', 'two');

  expect(rig.texts()).toEqual(['1', FORGOT, '0']);
});

describe('in a plain engine', () => {
  async function start(name: string) {
    const bot = await startInteractive(name, [{}], {
      setUp: ({ intake }) => intake.after('allowMessage', includeQuotes()),
    });
    await bot.channel.stop();
    const seen: number[] = [];
    const channels = [chat.on({ interactions: ['command'] })];
    const engine = new Engine({
      store: createMemoryStore(),
      agents: [agentThat((_, { history }) => seen.push(history.length), { channels, conversation: true })],
      channels: [bot.channel],
      clock: bot.host.clock,
      conversations: { authorize: () => true },
    });
    engine.execution.use(resetOnRequest());
    await engine.start();
    onTestFinished(() => engine.stop());
    return { ...bot, seen, idle: () => engine.idle() };
  }

  it.each(RICH_PLATFORMS.map(({ name }) => name))('takes it after a mention on %s', async (name) => {
    const bot = await start(name);
    const chat = bot.platform.lacks.includes('group') ? 'direct' : 'group';
    const raw = name === 'slack' ? { thread_ts: '1700000000.000001' } : undefined;
    for (const text of ['one', 'two', '/new', 'three']) await bot.say({ chat, mention: true, text, raw });
    await bot.idle();

    expect(bot.seen).toEqual([0, 1, 0]);
    expect(bot.shown()).toEqual([FORGOT]);
  });

  it.each([
    ['slack', { command: '/new', text: '' }],
    ['discord', { data: { name: 'new', type: 1 } }],
  ])('takes a slash command on %s', async (name, command) => {
    const bot = await start(name);
    await bot.say('one');
    await bot.act({ ...COMMANDS[name]!(1, 'direct'), ...command });
    await bot.idle();
    await bot.say('two');
    await bot.idle();

    expect(bot.seen).toEqual([0, 0]);
    expect(bot.shown()).toContain(FORGOT);
  });

  it('takes no forward on Telegram', async () => {
    const bot = await start('telegram');
    await bot.say('one');
    await bot.say({ text: '/new', raw: { forward_origin: { type: 'user', sender_user: { id: 8 } } } });
    await bot.idle();

    expect(bot.seen).toEqual([0, 1]);
  });
});
