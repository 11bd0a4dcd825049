import type { TelegramAdapter } from '@chat-adapter/telegram';
import type { Adapter } from 'chat';
import type { ChatChannel } from 'chatlane';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { type Bot, type BotOptions, startBot } from './support/bot.js';
import { type StandIn, startStandIn } from './support/stand-in.js';
import { ok, refusal, telegram, USERS } from './support/telegram.js';
import { failureOf, gate, until, withStoreDown } from './support/waiting.js';

const events = ({ host }: Bot) => host.runs.map(({ input }) => input.event);

/** Lets attachments in, and gives the agent their names in place of the text. */
function listFiles({ intake }: ChatChannel) {
  intake.replace('checkText', ({ incoming, payload }, next) => {
    payload.message.text = incoming.message.attachments.map(({ name }) => name).join();
    return next();
  });
}

function album(bot: Bot, caption = '') {
  return ['a', 'b', 'c'].map((name, index) => {
    const file = { name, mimeType: 'image/png', bytes: new Uint8Array(1) };
    return bot.event({ chat: 'group', text: index ? '' : caption, file, raw: { media_group_id: 'album' } });
  });
}

describe('commands', () => {
  it('takes one in a direct chat as a message', async () => {
    const bot = await startBot(telegram);
    await bot.say('/start now');

    expect([events(bot), bot.texts()]).toEqual([['direct'], ['/start now']]);
  });

  it('takes only one addressed to this bot as a mention', async () => {
    const bot = await startBot(telegram);
    for (const text of ['/help@HelpBot', '/help', '/help@otherbot']) await bot.say({ chat: 'group', text });

    expect(events(bot)).toEqual(['mention', 'message', 'message']);
  });

  it('asks for one again if the store fails', async () => {
    const bot = await startBot(telegram);

    expect(await withStoreDown(bot, () => bot.say('/start'))).toBe(503);
  });
});

describe('mentions', () => {
  it('goes by what Telegram marked', async () => {
    const bot = await startBot(telegram);
    const say = (text: string, entity: object) => bot.say({ chat: 'group', text, raw: { entities: [entity] } });
    await say('👋 @HELPBOT', { type: 'mention', offset: 3, length: 8 });
    await say('Help', { type: 'text_mention', offset: 0, length: 4, user: USERS.self });
    await say('@helpbot', { type: 'code', offset: 0, length: 8 });
    await say('t.me/@helpbot', { type: 'url', offset: 0, length: 13 });

    expect(events(bot)).toEqual(['mention', 'mention', 'message', 'message']);
  });

  it.each([
    [true, 'mention'],
    [false, 'message'],
  ])('with mentionOnReply: %s takes a reply to the bot as a %s', async (mentionOnReply, event) => {
    const bot = await startBot(telegram, { adapter: { mentionOnReply } });
    const { message } = bot.event({ chat: 'group', from: 'self' }) as { message: object };
    await bot.say({ chat: 'group', text: 'and x@helpbot.example?', raw: { reply_to_message: message } });

    expect(events(bot)).toEqual([event]);
  });
});

it('keeps code and link targets, and is not garbled by nested styles', async () => {
  const bot = await startBot(telegram);
  const entities = [
    { type: 'bold', offset: 0, length: 13 },
    { type: 'text_link', offset: 9, length: 4, url: 'https://example.com/' },
    { type: 'code', offset: 14, length: 2 },
    { type: 'pre', offset: 17, length: 3, language: 'sh' },
  ];
  await bot.say({ text: 'read the docs ls pwd', raw: { entities } });

  expect(bot.texts()).toEqual(['read the [docs](https://example.com/) `ls` ```sh\npwd\n```']);
});

it('starts no second run for an edit', async () => {
  const bot = await startBot(telegram);
  const { message } = bot.event({ id: 1, text: 'helo' }) as { message: object };
  await bot.deliver({ update_id: 1, message });
  await bot.deliver({ update_id: 2, edited_message: { ...message, text: 'hello', edit_date: 1_700_000_001 } });

  expect(bot.texts()).toEqual(['helo']);
});

it.each(['hi', '/start'])('shows a stranger no typing for %s', async (text) => {
  const bot = await startBot(telegram, { channel: { allowMessage: () => false } });
  const typing = vi.spyOn(bot.adapter as Adapter, 'startTyping');

  expect(await bot.say(text)).toBe(200);
  expect(typing).not.toHaveBeenCalled();
});

it("answers once a message is stored, without waiting for the adapter's other tasks", async () => {
  const bot = await startBot(telegram, { adapter: { businessMode: true } });
  Object.assign(bot.adapter, {
    startTypingForPrivateMessage: (_message, _threadId, options) => options.waitUntil(gate().opened),
  });

  expect(await bot.say()).toBe(200);
});

it('asks for every update again until it knows who it is', async () => {
  let known = false;
  const bot = await startBot(telegram, {
    setUp: (_, api) => api.intercept('/getMe', () => (known ? undefined : refusal(500, 'Internal Server Error'))),
  });
  const own = bot.event({ from: 'self' });
  const before = await bot.deliver(own);
  known = true;

  expect([before, await bot.deliver(own), bot.host.runs]).toEqual([503, 200, []]);
});

it('waits for a business message, which is handed over after the answer', async () => {
  const bot = await startBot(telegram, { adapter: { businessMode: true } });
  const connection = { id: 'c', user: { id: 1 }, is_enabled: true, rights: { can_reply: true } };
  bot.api.intercept('/getBusinessConnection', () => ok(connection));
  const { message } = bot.event({ raw: { business_connection_id: 'c' } }) as { message: object };

  expect(await withStoreDown(bot, () => bot.deliver({ update_id: 1, business_message: message }))).toBe(503);
});

it('asks again for a business message whose connection cannot be looked up', async () => {
  const bot = await startBot(telegram, { adapter: { businessMode: true } });
  bot.api.intercept('/getBusinessConnection', () => refusal(500, 'Internal Server Error'));
  const { message } = bot.event({ raw: { business_connection_id: 'c' } }) as { message: object };

  expect(await bot.deliver({ update_id: 1, business_message: message })).toBe(503);
});

it('does not retry a chat that Telegram does not know', async () => {
  const bot = await startBot(telegram);
  bot.api.failPosts(refusal(400, 'Bad Request: chat not found'));

  expect(await failureOf(bot.send('hi'))).toMatchObject({ retryable: false, mayBeDelivered: false });
});

it('acknowledges no part of an album that is not stored', async () => {
  const bot = await startBot(telegram, { setUp: listFiles });
  const parts = album(bot);

  expect(await withStoreDown(bot, () => Promise.all(parts.map((part) => bot.deliver(part))))).toEqual([503, 503, 503]);
  for (const part of [...parts, ...parts]) expect(await bot.deliver(part)).toBe(200);
  expect(bot.texts()).toEqual(['a', 'b', 'c']);
});

describe('memory', () => {
  const inGroup = (id: number) => ({ raw: { chat: { id: -id, type: 'group' } } });
  const cached = async ({ adapter }: Bot, id: number) =>
    (await (adapter as TelegramAdapter).fetchMessages(`telegram:${-id}`)).messages.map(({ text }) => text);

  it("caches a chat's latest 10 messages", async () => {
    const bot = await startBot(telegram);
    const texts = Array.from({ length: 25 }, (_, index) => String(index));
    for (const text of texts) await bot.say({ text, ...inGroup(1) });

    expect(await cached(bot, 1)).toEqual(texts.slice(-10));
  });

  it('caches the 500 chats that were active last, and writes none to the state', async () => {
    const bot = await startBot(telegram);
    for (let id = 1; id <= 500; id++) await bot.say(inGroup(id));
    await bot.say(inGroup(1));
    await bot.say(inGroup(501));
    await bot.send('hello');

    expect([await cached(bot, 1), await cached(bot, 2), await cached(bot, 4)]).toEqual([['hi', 'hi'], [], ['hi']]);
    expect([...Reflect.get(bot.state, 'cache').keys()]).toEqual(['chatlane:first-bot:telegram']);
  });
});

describe('polling', () => {
  /** Telegram's queue: a poll confirms, and so deletes, every update below its offset. */
  function queueOn(api: StandIn) {
    const queue = { updates: [] as { update_id: number }[], add: (...updates: object[]) => push(updates) };
    let arrival = gate();
    const push = (updates: object[]) => {
      queue.updates.push(...(updates as typeof queue.updates));
      arrival.open();
      arrival = gate();
    };
    api.intercept('/getUpdates', async ({ body: { offset = 0, timeout } }) => {
      queue.updates = queue.updates.filter(({ update_id }) => update_id >= offset);
      if (queue.updates.length === 0 && timeout > 0) await arrival.opened;
      return ok(queue.updates);
    });
    return queue;
  }

  async function startPolling(options: BotOptions = {}) {
    const api = await startStandIn(telegram);
    const queue = queueOn(api);
    const restart = (more: BotOptions) => startBot(telegram, { api, adapter: { mode: 'auto' }, ...more });
    return { queue, restart, bot: await restart(options) };
  }

  it('stores messages and commands in order, and moves past a refused one', async () => {
    const { bot, queue } = await startPolling();
    queue.add(bot.event('one'), bot.event(' '), bot.event('/two'), bot.event({ from: 'self' }), bot.event('three'));
    await until(() => queue.updates.length === 0);

    expect(bot.texts()).toEqual(['one', '/two', 'three']);
    expect(bot.errors).toMatchObject([{ name: 'ValidationError' }]);
  });

  it('confirms no message that is still being stored, so a crash loses none', async () => {
    const { bot, queue, restart } = await startPolling();
    const write = gate<never>();
    const dispatch = vi.spyOn(bot.host, 'dispatch').mockReturnValue(write.opened);
    queue.add(bot.event('hi'));
    await until(() => dispatch.mock.calls.length > 0);
    const restarted = await restart({});
    await until(() => queue.updates.length === 0);

    expect(restarted.texts()).toEqual(['hi']);
  });

  it("keeps a failed message in the Chat's state, from which a restart stores it", async () => {
    const { bot, queue, restart } = await startPolling();
    await withStoreDown(bot, async () => {
      queue.add(bot.event('hi'));
      await until(() => queue.updates.length === 0);
    });
    await bot.channel.stop();
    const restarted = await restart({ state: bot.state, host: bot.host });
    await until(() => restarted.host.runs.length > 0);

    expect(restarted.texts()).toEqual(['hi']);
  });

  it('stores an album as one message, whole even after a failure', async () => {
    const { bot, queue } = await startPolling({ setUp: listFiles });
    await withStoreDown(bot, async () => {
      queue.add(...album(bot, 'for sales@helpbot.example'));
      await until(() => bot.errors.length > 0);
    });
    await until(() => bot.host.runs.length > 0);

    expect([bot.texts(), events(bot)]).toEqual([['a,b,c'], ['message']]);
  });

  it('leaves with Telegram what arrives while a send holds up the stop', async () => {
    const { bot, queue, restart } = await startPolling();
    const answer = gate<undefined>();
    bot.api.intercept('/sendMessage', () => answer.opened);
    const sending = bot.send('bye');
    await until(() => bot.api.attempts === 1);

    const stopping = bot.channel.stop();
    expect((bot.adapter as TelegramAdapter).isPolling).toBe(false);
    queue.add(bot.event('late'));
    answer.open(undefined);
    await Promise.all([sending, stopping]);
    const restarted = await restart({});
    await until(() => queue.updates.length === 0);

    expect([bot.errors, bot.texts(), restarted.texts()]).toEqual([[], [], ['late']]);
  });

  it('stops polling that began after the stop did', async () => {
    const { bot } = await startPolling();
    await bot.channel.stop();
    const adapter = bot.adapter as TelegramAdapter;
    const shutdown = bot.sdk.shutdown.bind(bot.sdk);
    let pollingAfterDrain: boolean | undefined;
    vi.spyOn(bot.sdk, 'shutdown').mockImplementation(() => {
      pollingAfterDrain = adapter.isPolling;
      return shutdown();
    });

    await Promise.all([bot.channel.start(bot.host), bot.channel.stop()]);

    expect(pollingAfterDrain).toBe(false);
  });
});

it("parses a text's Markdown only for a step that reads it", async () => {
  let formatted: unknown;
  const bot = await startBot(telegram, {
    setUp: ({ intake }) =>
      intake.use(({ incoming: { message } }, next) => {
        if (message.text === 'read me') formatted = message.toJSON().formatted;
        return next();
      }),
  });
  const parse = vi.spyOn((bot.adapter as any).formatConverter, 'toAst');
  await bot.say('leave me');
  await bot.say({ text: 'read me', raw: { entities: [{ type: 'bold', offset: 0, length: 4 }] } });

  expect(parse).toHaveBeenCalledOnce();
  expect(formatted).toMatchObject({ children: [{ children: [{ type: 'strong' }, { value: ' me' }] }] });
});

it('builds a whole request only if the adapter wants more than its headers and JSON', async () => {
  const bot = await startBot(telegram);
  const [first, second] = [bot.request(bot.event('one')), bot.request(bot.event('two'))];
  const create = vi.spyOn(globalThis, 'Request');
  onTestFinished(() => create.mockRestore());
  await bot.channel.in!({ request: first, subpath: 'telegram' });
  expect([bot.texts(), create.mock.calls]).toEqual([['one'], []]);

  create.mockRestore();
  vi.spyOn(bot.adapter, 'handleWebhook').mockImplementation(
    async (request) => new Response(await request.clone().text()),
  );
  const answer = await bot.channel.in!({ request: second, subpath: 'telegram' });
  expect(await answer.json()).toMatchObject({ message: { text: 'two' } });
});

describe('service messages', () => {
  const without = (raw: object) => ({ raw: { text: undefined, entities: undefined, ...raw } });

  it.each([
    { pinned_message: { message_id: 1, date: 1, chat: { id: 7 }, text: 'old' } },
    { forum_topic_created: { name: 'Plans', icon_color: 1 }, is_topic_message: true, message_thread_id: 5 },
    { forum_topic_edited: { name: 'Trips' } },
    { message_auto_delete_timer_changed: { message_auto_delete_time: 86_400 } },
    { write_access_allowed: {} },
    { new_chat_members: [USERS.person] },
    { migrate_from_chat_id: -5 },
  ])('skips %j', async (raw) => {
    const bot = await startBot(telegram);

    expect(await bot.say(without(raw))).toBe(200);
    expect(bot.texts()).toEqual([]);
    expect(bot.errors).toEqual([]);
  });

  it.each([
    { sticker: { file_id: 's', file_unique_id: 's', width: 1, height: 1 } },
    { contact: { phone_number: '1', first_name: 'Bo' } },
    { poll: { id: '1', question: 'Lunch?', options: [] } },
    { giveaway: {} },
    { kind_of_next_year: {} },
  ])('answers or refuses %j, which is none', async (raw) => {
    const bot = await startBot(telegram);
    await bot.say(without(raw));

    expect([...bot.host.runs, ...bot.errors]).toHaveLength(1);
  });

  it('takes a message in a topic, which quotes its opening', async () => {
    const bot = await startBot(telegram);
    const { message } = bot.event(without({ forum_topic_created: { name: 'Plans' } })) as { message: object };
    await bot.say({ raw: { reply_to_message: message } });

    expect(bot.texts()).toEqual(['hi']);
  });
});
