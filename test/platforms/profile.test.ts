import { createWebAdapter } from '@chat-adapter/web';
import { type AdapterProfile, chat, createChatIngressAdapter, InvalidAgentDefinitionError, loadThread } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createMemoryStore } from 'chatlane/engine';
import { createTestAdapter, createTestClock } from 'chatlane/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { roomsProfile } from '../../examples/profile.js';
import slack from './rich/slack.js';
import telegram from './rich/telegram.js';
import whatsapp from './rich/whatsapp.js';
import { startBot } from './support/bot.js';
import { type RichPlatform, startRich } from './support/rich.js';
import { rooms } from './support/rooms.js';
import { startStandIn } from './support/stand-in.js';
import { failureOf } from './support/waiting.js';

const markdown = (body: string) => ({ body, format: 'markdown' as const });
const file = (bytes: number) => ({ name: 'a.txt', data: Buffer.alloc(bytes, 'a') });

/** A channel on the adapter of Rooms with that profile, and the requests that it makes. */
async function startRooms(profile?: AdapterProfile) {
  const bot = await startBot({ ...rooms, profile });
  const send = (message: object, address = bot.address) =>
    bot.channel.send({ kind: 'message', key: crypto.randomUUID(), body: 'hi', ...message }, address);
  return { ...bot, send, bodies: () => bot.api.calls.map(({ body }) => body) };
}

/** A whole bot on that adapter. */
async function startWhole(agent, profile = roomsProfile, setUp?) {
  const [api, errors] = [await startStandIn(rooms), [] as Error[]];
  const bot = createBot({
    adapters: [createChatIngressAdapter(rooms.createAdapter(api), { profile })],
    allowMessage: () => true,
    agent,
    store: createMemoryStore(),
    clock: createTestClock(),
    onError: (error) => errors.push(error),
  });
  setUp?.(bot);
  await bot.start();
  onTestFinished(() => bot.stop());
  async function deliver(event: object) {
    const body = JSON.stringify({ id: '9', room: 'ada', user: 'ada', text: 'hi', ...event });
    const headers = rooms.sign(body, { forged: false, attempt: 0 });
    await bot.channel.in!({ request: new Request(api.url, { method: 'POST', headers, body }), subpath: 'rooms' });
    await bot.engine.idle();
  }
  return { bot, api, errors, deliver };
}

describe('an adapter with no profile', () => {
  it('gets plain text, with links as lines and a change as a new message', async () => {
    const bot = await startRooms();
    const replaces = await bot.send({ ...markdown('**a** @ada'), buttons: [{ url: 'https://e.com/', label: 'Open' }] });
    await bot.send({ body: 'b', replaces });

    expect(bot.api.calls.map(({ method }) => method)).toEqual(['POST', 'POST']);
    expect(bot.bodies()).toEqual([
      { text: 'a @\u200Bada\n\nOpen: https://e.com/', isMarkdown: false },
      { text: 'b', isMarkdown: false },
    ]);
  });

  it.each([
    [undefined, '@\u200Ball <@\u200B7> ada@example.com https://e.com/@ada'],
    [{ maxChars: 100 }, '@\u200Ball <@\u200B7> ada@example.com https://e.com/@ada'],
    [{ escape: String }, '@all <@7> ada@example.com https://e.com/@ada'],
  ])('has its mentions defused, unless it is given more than a limit: %j', async (profile, text) => {
    const bot = await startRooms(profile);
    await bot.send({ body: '@all <@7> ada@example.com https://e.com/@ada' });

    expect(bot.bodies()).toMatchObject([{ text }]);
  });

  it('refuses files and other buttons', async () => {
    const bot = await startRooms();

    await expect(bot.send({ files: [file(1)] })).rejects.toThrow('takes no files');
    await expect(bot.send({ buttons: [{ id: 'a', label: 'A' }] })).rejects.toThrow('it has none');
    expect(bot.api.calls).toEqual([]);
  });

  it('has its rate limits waited out, though its errors lack the status', async () => {
    const bot = await startRooms();
    bot.api.failPosts(rooms.rateLimited(7));

    expect(await failureOf(bot.send({}))).toMatchObject({ outage: true, retryAfterMs: 7000 });
  });
});

describe('a profile', () => {
  it.each([
    [{ maxChar: 1 }, /"options.profile": Unrecognized key: "maxChar"/],
    [{ maxChars: 0 }, /"options.profile.maxChars"/],
    [{ edits: true }, /"options.profile.edits": .*expected object/],
    [{ edits: {} }, /"options.profile.edits.everyMs": expected milliseconds/],
    [{ buttons: { labelChar: 1 } }, /"options.profile.buttons": Unrecognized key: "labelChar"/],
    [{ rate: { posts: 1, perMs: 1, chat: { posts: 1 } } }, /"options.profile.rate.chat.perMs"/],
    [{ typing: 'yes' }, /"options.profile.typing": expected true, false or a function/],
    [null, /"options.profile": .*expected object/],
  ])('%j is an error that names the member', (profile, message) => {
    expect(() => createChatIngressAdapter(createTestAdapter(), { profile } as never)).toThrow(message);
  });

  it.each([
    [{ edits: { everyMs: 1 } }, 'editMessage'],
    [{ edits: { everyMs: 1 } }, 'deleteMessage'],
    [{ reactions: true }, 'addReaction'],
    [{ typing: true }, 'startTyping'],
    [{ history: true }, 'fetchMessages'],
  ])('%j is an error if the adapter has no %s', (profile, method) => {
    const adapter = { ...rooms.createAdapter({ url: '' } as never), [method]: undefined };

    expect(() => createChatIngressAdapter(adapter, { profile })).toThrow(`the adapter has no ${method}()`);
  });

  it('can raise the limit of a text', async () => {
    const bot = await startRooms({ maxChars: 9000 });

    await expect(bot.send({ body: 'x'.repeat(9000) })).resolves.toMatchObject({ ids: ['1'] });
    await expect(bot.send({ body: 'x'.repeat(9001) })).rejects.toThrow('limit of 9000');
  });

  it('counts Markdown as the adapter writes it anew', async () => {
    const bot = await startRooms(roomsProfile);
    // The adapter pads each cell to the widest.
    const table = `| ${'a'.repeat(300)} |\n|-|\n${'| b |\n'.repeat(10)}`;

    await expect(bot.send(markdown(table))).rejects.toThrow('limit of 2000');
  });

  it('keeps a plain text as typed in the card that holds its buttons', async () => {
    const bot = await startRooms(roomsProfile);
    await bot.send({ body: '2*3*4', buttons: [{ id: 'a', label: 'A' }] });

    expect(bot.bodies()).toMatchObject([{ text: String.raw`2\*3\*4`, isMarkdown: true }]);
  });

  it("sends what its function makes of the writer's Markdown, unchanged", async () => {
    const bot = await startRooms({ escape: () => 'unused', markdown: (text) => text.replaceAll('**', '!') });
    await bot.send(markdown('**a** 6*7'));

    expect(bot.bodies()).toEqual([{ text: '!a! 6*7', isMarkdown: false }]);
  });

  it('keeps the links that become text out of a code block that was left open', async () => {
    const bot = await startRooms({ markdown: (text) => text });
    await bot.send({ ...markdown('```\ncode'), buttons: [{ url: 'https://e.com/', label: 'Open' }] });

    expect(bot.api.posts[0]!.text).toMatch(/^```\ncode\n```\n\nOpen: <https:\/\/e\.com\/>$/);
  });

  it.each([
    [{ max: 1 }, 'at most 1'],
    [{ labelChars: 3 }, 'label has more than 3'],
    [{ idChars: 3 }, 'id has more than 3'],
    [{ valueChars: 3 }, 'value has more than 3'],
    [{ urlChars: 13 }, 'url has more than 13'],
    [{ maxBytes: 81 }, 'at most 81 bytes'],
    [{ textChars: 1 }, 'buttons'],
  ])('refuses buttons one past %j, and takes them at the limit', async (limit, message) => {
    const buttons = [
      { id: 'four', label: 'Four', value: 'four' },
      { url: 'https://e.com/', label: 'A' },
    ];
    const oneMore = Object.fromEntries(Object.entries(limit).map(([name, value]) => [name, value + 1]));
    const [strict, enough] = [await startRooms({ buttons: limit }), await startRooms({ buttons: oneMore })];
    await enough.send({ buttons });

    await expect(strict.send({ buttons })).rejects.toThrow(message);
    expect({ strict: strict.api.attempts, enough: enough.api.attempts }).toEqual({ strict: 0, enough: 1 });
  });

  it('takes a file at its limit, and no larger', async () => {
    const bot = await startRooms({ files: { maxBytes: 3 } });
    await bot.send({ body: '', files: [file(3)] });

    await expect(bot.send({ files: [file(4)] })).rejects.toThrow('up to 3 bytes');
    expect(bot.bodies()).toMatchObject([{ file: { filename: 'a.txt', data: btoa('aaa') } }]);
  });

  it('gives a post the same key on a retry, and on nothing else', async () => {
    const post = vi.fn().mockResolvedValue({ id: '1' });
    const bot = await startRooms({ post });
    await bot.send({ key: 'k' });
    const replaces = await bot.send({ key: 'k' });
    await bot.send({ key: 'other' });
    await bot.send({ key: 'k', body: 'other' });
    await bot.send({ key: 'k' }, bot.channel.to({ adapter: 'rooms', threadId: 'rooms:other' }));
    await bot.send({ key: 'k', replaces });

    const [first, ...rest] = post.mock.calls.map((call) => call[2]);
    expect(first).toMatch(/^[\da-f]{25}$/);
    expect(rest.map((key) => key === first)).toEqual([true, false, false, false, false]);
  });

  it('reads an error', async () => {
    const bot = await startRooms(roomsProfile);
    bot.api.failPosts({ status: 400, json: { error: 'slow_mode' } });

    expect(await failureOf(bot.send({}))).toMatchObject({ retryable: true, outage: true });
  });

  it('makes one run of a click that is delivered twice', async () => {
    const run = vi.fn();
    const { deliver } = await startWhole({ channels: [chat.on({ interactions: ['action'] })], run });
    for (const id of ['a', 'a', 'b']) await deliver({ type: 'click', id, button: { id: 'pick' }, messageId: '1' });

    expect(run).toHaveBeenCalledTimes(2);
  });

  it.each(['', 'Ada has joined'])('skips the notice %j, with no apology', async (text) => {
    const { bot, api, errors, deliver } = await startWhole(() => {});
    await deliver({ type: 'joined', text });

    expect({ runs: await bot.engine.runs.list(), calls: api.calls, errors }).toEqual({
      runs: [],
      calls: [],
      errors: [],
    });
  });

  it('lets a step answer a notice by giving it a text', async () => {
    const { api, deliver } = await startWhole(
      ({ input, context }) => context.reply(input.message.text),
      roomsProfile,
      ({ intake }) => intake.after('allowMessage', (ctx, next) => ((ctx.payload.message.text = 'Welcome'), next())),
    );
    await deliver({ type: 'joined', text: '' });

    expect(api.posts).toMatchObject([{ text: 'Welcome' }]);
  });

  it('reads quotes, and gives a thread up to the message in hand', async () => {
    const run = vi.fn();
    const profile = { ...roomsProfile, readQuotes: ({ raw }) => ({ replyTo: { text: raw.quote } }) };
    const { api, deliver } = await startWhole({ run }, profile, ({ execution }) => execution.use(loadThread()));
    const said = (id: string, text: string) => ({ id, text, room: 'ada', user: 'ada' });
    api.intercept('/history', () => ({ json: [said('8', 'earlier'), said('9', 'hi'), said('10', 'later')] }));
    await deliver({ quote: 'quoted' });

    const { input, context } = run.mock.calls[0]![0];
    expect(input.message.replyTo).toEqual({ text: 'quoted' });
    expect(JSON.parse(context.history[0].content).earlierMessages).toMatchObject([{ text: 'earlier' }]);
  });

  it('clears the typing indicator after its last call, and only if it was shown', async () => {
    const calls: string[] = [];
    const { deliver } = await startWhole(
      ({ input, context }) => {
        if (input.message.text === 'type') void context.typing();
      },
      {
        typing: () => new Promise(setImmediate).then(() => new Promise(setImmediate)).then(() => calls.push('shown')),
        clearTyping: async () => calls.push('cleared'),
      },
    );
    await deliver({ id: '1' });
    await deliver({ id: '2', text: 'type' });

    expect(calls).toEqual(['shown', 'cleared']);
  });
});

describe('a profile on a known adapter', () => {
  const start = (rich: RichPlatform, profile: AdapterProfile) =>
    startRich({
      ...rich,
      create() {
        const created = rich.create();
        return { ...created, platform: { ...created.platform, profile } };
      },
    });

  it('replaces the members that it has, and leaves the rest', async () => {
    const bot = await start(telegram, { edits: { everyMs: 9000 }, files: false, escape: undefined });
    await bot.send({ ...markdown('**b** @ada'), replaces: await bot.send({ body: 'a' }) });

    expect(bot.channel.actionsAt(bot.address)!.editEveryMs).toBe(9000);
    expect(bot.chat.messages()).toMatchObject([{ bold: ['b'], pings: false }]);
    await expect(bot.send({ files: [file(1)] })).rejects.toThrow('takes no files');
  });

  it('leaves our other limits of buttons', async () => {
    const bot = await start(whatsapp, { buttons: { max: 1 } });
    const button = (id: string, label = id) => ({ id, label });

    await expect(bot.send({ body: 'a', buttons: [button('a'), button('b')] })).rejects.toThrow('at most 1');
    await expect(bot.send({ body: 'a', buttons: [button('a', 'x'.repeat(21))] })).rejects.toThrow('more than 20');
  });

  it.each([slack, telegram])('has $name show Markdown as a function writes it, or plain', async (rich) => {
    const [own, plain] = [await start(rich, { markdown: () => 'own' }), await start(rich, { markdown: false })];
    for (const bot of [own, plain]) await bot.send({ ...markdown('**a**'), buttons: [{ id: 'a', label: 'A' }] });

    expect([own.shown(), plain.shown()]).toEqual([['own'], ['a']]);
    expect(plain.chat.messages()).toMatchObject([{ bold: [], buttons: [{ id: 'a' }] }]);
  });

  it('leaves CommonMark to the adapter, and plain text to us', async () => {
    const bot = await startBot({
      ...slack.create().platform,
      answer: () => ({ json: { ok: true } }),
      profile: { markdown: true },
    });
    await bot.channel.send({ kind: 'message', key: 'k', ...markdown('**a** 6*7') }, bot.address);
    await bot.send('josé@example.com');

    expect(bot.api.calls.slice(-2).map(({ body }) => body)).toMatchObject([
      { markdown_text: String.raw`**a** 6\*7` },
      { text: 'josé@example.com' },
    ]);
  });
});

describe("the SDK's web adapter", () => {
  const start = (adapter) => {
    const bot = createBot({ adapters: [adapter], allowMessage: () => true, agent() {}, store: createMemoryStore() });
    onTestFinished(() => bot.stop());
    return bot.start();
  };

  it('is refused at start, with the reason', async () => {
    const error = await failureOf(start(createWebAdapter({ userName: 'bot', getUser: () => ({ id: 'a' }) })));

    expect(error).toBeInstanceOf(InvalidAgentDefinitionError);
    expect(error.message).toContain('can answer only inside its request');
    expect(error.message).toContain('chatlane/web');
  });

  it('is not told by its name', async () => {
    await expect(start(createTestAdapter({ name: 'web' }))).resolves.toBeUndefined();
  });
});
