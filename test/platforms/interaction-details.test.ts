import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, Engine, type Store } from 'chatlane/engine';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { describeEachStore } from '../host/support/stores.js';
import { CLICKS, COMMANDS, EDITS, startInteractive } from './support/interactions.js';
import { until } from './support/waiting.js';

type Bot = Awaited<ReturnType<typeof startInteractive>>;
const ALL = { events: [], interactions: ['action', 'command', 'edit'] } as const;
const interactionsOf = (bot: Bot) => bot.host.runs.map(({ input }) => input.interaction);

// Discord's answers to a command ignore `apiUrl`.
beforeEach(() => {
  const { fetch } = globalThis;
  const local = vi.spyOn(globalThis, 'fetch').mockImplementation(async (input, init) => {
    const { hostname } = new URL(input instanceof Request ? input.url : input);
    if (hostname !== '127.0.0.1') throw new Error('A request would have left the machine.');
    return fetch(input, init);
  });
  return () => local.mockRestore();
});

/** Puts an engine behind the channel. Its agent repeats what it gets. */
async function withEngine(bot: Bot, store: Store) {
  await bot.channel.stop();
  const agent = defineAgent({
    name: 'agent',
    channels: [chat.on(ALL)],
    run: ({ input, context }) => context.reply(`${input.interaction?.type} ${input.message.text}`),
  });
  const engine = new Engine({
    store,
    agents: [agent],
    channels: [bot.channel],
    onError: (error) => bot.errors.push(error),
  });
  await engine.start();
  onTestFinished(() => engine.stop());
  return engine;
}

describeEachStore((newDatabase) => {
  it.each(Object.keys(CLICKS))('answers each interaction on %s once and in order, across a restart', async (name) => {
    const open = newDatabase();
    const bot = await startInteractive(name, []);
    const { click } = await bot.button();
    const deliveries: [string, object | undefined][] = [
      ['action pick', click()],
      ['command /deploy api now', COMMANDS[name]?.(1, 'direct')],
      ['edit two', EDITS[name]?.(bot, { text: 'two' }, 1)],
      ['action pick', click()],
    ];
    const made = deliveries.filter(([, body]) => body);

    for (const _ of ['first', 'restarted']) {
      const engine = await withEngine(bot, open());
      for (const [, body] of made) expect(await bot.act(body!)).toBe(200);
      await engine.idle();
      await engine.stop();
    }

    expect(bot.shown()).toEqual(['Well?', ...made.map(([reply]) => reply)]);
    expect(bot.errors).toEqual([]);
  });
});

describe.each(Object.keys(CLICKS))("a click on an approval's notice on %s", (name) => {
  it('reaches the host with the ids of the notice, though no agent asked for clicks', async () => {
    const bot = await startInteractive(name, [{}], { channel: { approvers: () => true, allowMessage: () => false } });
    const decide = vi.fn(async () => true);
    Object.assign(bot.host, { decide });
    const notice = {
      kind: 'approval',
      approvalId: 'abc',
      title: 'Refund?',
      body: 'Sure?',
      details: { tool: 'refund' },
    };
    const { ids } = await bot.send({ ...notice, expiresAt: new Date(bot.host.clock.now() + 60_000) } as never);
    await bot.act(bot.clicker(ids.at(-1)!)());

    const channelId = bot.adapter.channelIdFromThreadId(bot.platform.threadId(bot.api));
    expect(decide.mock.calls).toMatchObject([[{ buttonId: 'chatlane:abc:y', messageId: ids.at(-1), channelId }]]);
  });
});

describe('Slack', () => {
  async function clicked(change: (body: any) => void, adapter = {}) {
    const bot = await startInteractive('slack', [ALL], { adapter });
    const handled: string[] = [];
    bot.sdk.onAction(({ actionId }) => void handled.push(actionId));
    const { click, messageId } = await bot.button();
    const body = click();
    change(body);
    await bot.act(body);
    await until(() => handled.length + bot.host.runs.length > 0);
    return { input: bot.host.runs[0]?.input, handled, messageId };
  }

  it("keeps a click in a direct chat's thread in that thread", async () => {
    const { input } = await clicked((body) => (body.message.thread_ts = '1.1'));
    expect(input?.threadId).toBe('slack:D1:1.1');
  });

  it('keeps a click on a message that has replies in the direct chat', async () => {
    const { input } = await clicked((body) => (body.message.thread_ts = body.message.ts));
    expect(input?.threadId).toBe('slack:D1:');
  });

  it('gives a click a thread in the agent view, as messages have', async () => {
    const { input, messageId } = await clicked(() => {}, { agentView: true });
    expect(input?.threadId).toBe(`slack:D1:${messageId}`);
  });

  it("stores no secret URL as an ephemeral message's id", async () => {
    const { input, messageId } = await clicked((body) => {
      // The adapter takes no other host. Nothing requests it.
      Object.assign(body, { message: undefined, response_url: 'https://hooks.slack.com/actions/secret' });
      body.container.is_ephemeral = true;
    });
    expect(input?.interaction).toMatchObject({ messageId });
  });

  it.each([
    ['a link', (body) => (body.message.blocks = [{ elements: [{ action_id: 'pick', url: 'https://example.com' }] }])],
    [
      'a dialog',
      (body) => Object.assign(body, { container: { type: 'view' }, channel: undefined, message: undefined }),
    ],
  ])("leaves a click in %s to the Chat's handlers", async (_, change) => {
    expect(await clicked(change)).toMatchObject({ input: undefined, handled: ['pick'] });
  });

  it("reads a command's arguments as they were typed, and replies in the channel", async () => {
    const bot = await startInteractive('slack', []);
    const engine = await withEngine(bot, createMemoryStore());
    await bot.act({ ...COMMANDS.slack!(1, 'group'), text: ' a &amp; b &lt; c ' });
    await engine.idle();

    expect(bot.shown()).toEqual(['command /deploy a & b < c']);
    const { body } = bot.api.calls.findLast(({ path }) => path.endsWith('chat.postMessage'))!;
    expect([body.channel, body.thread_ts]).toEqual(['C1', undefined]);
  });
});

describe('Discord', () => {
  it('answers a command at once and only to its sender, so that it is not left thinking', async () => {
    const bot = await startInteractive('discord', [ALL]);
    const answer = await bot.answer(COMMANDS.discord!(1, 'group'));

    expect(await answer.json()).toMatchObject({ type: 4, data: { content: '/deploy', flags: 64 } });
  });

  it("posts what is sent during a command's intake as a plain message", async () => {
    const bot = await startInteractive('discord', [ALL], {
      setUp: (channel) =>
        channel.intake.use(async (ctx, next) => {
          await channel.out({ kind: 'message', key: 'early', body: 'On it' }, channel.to(ctx.incoming));
          await next();
        }),
    });

    expect(await bot.act(COMMANDS.discord!(1, 'direct'))).toBe(200);
    expect(bot.shown()).toEqual(['On it']);
  });

  it('ends the thinking of a command from the gateway', async () => {
    const bot = await startInteractive('discord', [ALL]);
    await (bot.adapter as any).handleGatewayInteraction({
      id: '1',
      type: 2,
      applicationId: '99',
      token: 'command-token',
      channelId: '70',
      channel: { id: '70', type: 1 },
      user: { id: '7', username: 'ada' },
      appPermissions: { bitfield: 0 },
      entitlements: [],
      commandName: 'deploy',
      options: { data: [] },
      isChatInputCommand: () => true,
      deferReply: async () => {},
    });
    await until(() => bot.api.calls.some(({ method }) => method === 'PATCH'));

    expect(bot.api.calls.at(-1)).toMatchObject({
      path: '/webhooks/99/command-token/messages/@original',
      body: { content: '/deploy' },
    });
    expect(interactionsOf(bot)).toEqual([{ type: 'command', name: 'deploy', args: '' }]);
  });

  it('gives the choice in a menu as the value', async () => {
    const bot = await startInteractive('discord', [ALL]);
    const body = (await bot.button()).click();
    await bot.act({ ...body, data: { ...body.data, values: ['large'] } });

    expect(interactionsOf(bot)).toMatchObject([{ id: 'pick', value: 'large' }]);
  });
});

it("takes WhatsApp's list and quick-reply taps as actions", async () => {
  const bot = await startInteractive('whatsapp', [ALL]);
  const context = { id: 'wamid.card' };
  const list = (id: string) => ({
    type: 'interactive',
    context,
    interactive: { type: 'list_reply', list_reply: { id, title: 'Row' } },
  });
  await bot.say({ raw: list('row-1') });
  await bot.say({ raw: list('chat:{"a":"size","v":"L"}') });
  await bot.say({ raw: { type: 'button', context, button: { payload: 'unsubscribe', text: 'No more' } } });

  const tap = { type: 'action', messageId: 'wamid.card' };
  expect(interactionsOf(bot)).toStrictEqual([
    { ...tap, id: 'row-1' },
    { ...tap, id: 'size', value: 'L' },
    { ...tap, id: 'unsubscribe' },
  ]);
  expect(bot.errors).toEqual([]);
});

it("tells a classic Google Chat app's clicks apart by their time", async () => {
  const bot = await startInteractive('gchat', [ALL]);
  const { commonEventObject: common, chat: event } = (await bot.button()).click();
  for (const eventTime of ['2023-11-14T22:13:20.1Z', '2023-11-14T22:13:20.1Z', '2023-11-14T22:13:20.2Z']) {
    await bot.act({ type: 'CARD_CLICKED', eventTime, common, user: event.user, ...event.buttonClickedPayload });
  }

  expect(bot.host.runs.map(({ address }) => address)).toEqual([bot.address, bot.address]);
});

describe('Teams', () => {
  it("makes a run of each of a form's fields", async () => {
    const bot = await startInteractive('teams', [ALL]);
    await bot.say({ raw: { text: undefined, value: { actionId: '__auto_submit', size: 'L', colour: 'red' } } });

    expect(bot.texts()).toEqual(['L', 'red']);
  });

  it("leaves a request for a dialog to the Chat's handlers", async () => {
    const bot = await startInteractive('teams', [ALL]);
    const handled: string[] = [];
    bot.sdk.onAction(({ actionId }) => void handled.push(actionId));
    await bot.say({ raw: { type: 'invoke', name: 'task/fetch', value: { data: { actionId: 'open' } } } });

    expect({ handled, runs: bot.host.runs }).toEqual({ handled: ['open'], runs: [] });
  });
});

describe('Telegram', () => {
  it('keeps commands as messages', async () => {
    const bot = await startInteractive('telegram', [{ interactions: ['command'] }]);
    await bot.say('/start');

    expect([bot.texts(), interactionsOf(bot)]).toEqual([['/start'], [undefined]]);
  });

  it('takes a new message as one, though it was edited before it came', async () => {
    const bot = await startInteractive('telegram', [ALL, {}]);
    await bot.say({ raw: { edit_date: 1_700_000_001 } });

    expect(bot.host.runs.map(({ agent }) => agent)).toEqual(['b']);
  });

  it('takes an edit that adds a mention as a message, if no agent asked for edits', async () => {
    const bot = await startInteractive('telegram', [{}]);
    await bot.act(EDITS.telegram!(bot, { text: 'help', chat: 'group', mention: true }, 1));

    expect(interactionsOf(bot)).toEqual([undefined]);
  });
});
