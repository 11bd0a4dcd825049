import { createChatIngressAdapter } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createMemoryStore } from 'chatlane/engine';
import { createTestClock } from 'chatlane/testing';
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { until } from '../host/support/rig.js';
import { liveText } from '../host/support/stream.js';
import { startStandIn } from '../platforms/support/stand-in.js';
import { telegram } from '../platforms/support/telegram.js';

const SHORTLY_MS = 40;
const HOUR = 3_600_000;

// The pacer's timers are real, but its time stands still until a test moves it.
let realNow = 0;
beforeEach(() => void vi.spyOn(performance, 'now').mockImplementation(() => realNow));
afterEach(() => void vi.restoreAllMocks());

/** A Telegram bot that answers `stream …` with a text that the test writes, and echoes the rest. */
async function start({ rate, channel, edit }: any = {}) {
  const api = await startStandIn(telegram);
  const [clock, errors, streams, busy] = [createTestClock(), [] as Error[], new Map(), new Set()];
  const bot = createBot({
    adapters: [createChatIngressAdapter(telegram.createAdapter(api), { profile: { rate } })],
    allowMessage: () => true,
    agent({ input: { message }, context }) {
      if (!message.text.includes('stream')) return context.reply(message.text);
      return context.reply(streams.set(message.text, liveText()).get(message.text));
    },
    store: createMemoryStore(),
    concurrency: 50,
    stopTimeoutMs: 1,
    channel,
    clock,
    onError: (error) => errors.push(error),
  });
  bot.execution.remove('showTyping');
  bot.outbound.use(async function noteBusy(ctx, next) {
    busy.add(ctx);
    await next().finally(() => busy.delete(ctx));
  });
  edit?.(bot);
  await bot.start();
  onTestFinished(async () => {
    await Promise.all([bot.stop(), clock.advance(60_000)]);
  });

  let id = 0;
  const rig = {
    bot,
    api,
    clock,
    errors,
    /** The text of each post and edit. */
    texts: (): string[] => api.calls.flatMap(({ body }) => body.text ?? []),
    /** Waits until just so many sends are under way, and stay so. */
    async sending(count: number) {
      for (let calm = 0; calm < 3; calm++) await until(() => busy.size === count).then(() => clock.advance(0));
    },
    /** A negative `chat` is a group, in which each message gets a topic of its own. */
    async say(text: string, chat = 1000 + id) {
      const inGroup = chat < 0;
      const place = inGroup
        ? { chat: { id: chat, type: 'supergroup', is_forum: true }, is_topic_message: true, message_thread_id: id + 1 }
        : { chat: { id: chat, type: 'private' } };
      const said = { id: ++id, text, chat: 'direct', from: 'person', mention: inGroup, raw: place } as const;
      const body = JSON.stringify(telegram.event(said, api));
      const headers = { 'content-type': 'application/json', ...telegram.sign(body, { forged: false, attempt: 0 }) };
      await bot.fetch(new Request(`${api.url}/channels/chat/telegram`, { method: 'POST', headers, body }));
    },
    async stream(name: string, chat?: number) {
      await rig.say(`stream ${name}`, chat);
      return until(() => [...streams].find(([text]) => text.endsWith(`stream ${name}`))?.[1]);
    },
    async advance(ms: number) {
      await rig.sending(0);
      await clock.advance(ms);
      await rig.sending(0);
    },
  };
  return rig;
}

describe('a final text', () => {
  const rate = { posts: 2, perMs: SHORTLY_MS };

  it('waits its turn at the overall rate, in real time, and the wait is no timeout', async () => {
    const rig = await start({ rate });
    for (const text of 'abcde') await rig.say(text);
    await until(() => rig.texts().length === 2);
    await rig.sending(3);
    await rig.clock.advance(60_000);
    expect(rig.texts().sort()).toEqual(['a', 'b']);

    realNow += SHORTLY_MS;
    await rig.sending(1);
    expect(rig.texts().sort()).toEqual(['a', 'b', 'c', 'd']);
    realNow += SHORTLY_MS;
    await rig.bot.engine.idle();
    expect(rig.texts()).toHaveLength(5);
    expect((await rig.bot.engine.runs.list()).map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1, 1]);
    expect(rig.errors).toEqual([]);
  });

  it('tells its sender that it has to wait, and when its turn has come', async () => {
    const { bot, texts } = await start({ rate });
    const address = bot.channel.to({ adapter: 'telegram', threadId: 'telegram:1' });
    const onRateWait = vi.fn();
    const send = (body: string) => bot.channel.out({ kind: 'message', key: body, body }, address, { onRateWait });
    await Promise.all([send('a'), send('b')]);
    expect(onRateWait).not.toHaveBeenCalled();

    const sending = send('c');
    const [waiting] = await until(() => onRateWait.mock.calls[0]);
    expect(texts()).toHaveLength(2);
    realNow += SHORTLY_MS;
    await waiting;
    await sending;
    expect(texts()).toHaveLength(3);
  });

  it('is timed from its turn, also inside a post that a step has wrapped', async () => {
    const wrap = (ctx, next) => {
      const { post } = ctx;
      ctx.post = (signal) => post(signal);
      return next();
    };
    const rig = await start({ rate, edit: (bot) => bot.outbound.after('prepare', wrap) });
    for (const text of 'abc') await rig.say(text);
    await until(() => rig.texts().length === 2);
    await rig.sending(1);
    await rig.clock.advance(60_000);
    await rig.sending(1);

    rig.api.intercept('/sendMessage', () => new Promise(() => {}));
    realNow += SHORTLY_MS;
    await until(() => rig.texts().length === 3);
    await rig.clock.advance(60_000);
    const [, , { id }] = await rig.bot.engine.runs.list();
    expect(JSON.stringify((await rig.bot.engine.runs.get(id))!.timeline)).toContain('timed out');
  });

  it('counts from when the platform has answered', async () => {
    const rig = await start({ rate: { posts: 1, perMs: SHORTLY_MS } });
    rig.api.intercept('/sendMessage', () => void (realNow += SHORTLY_MS));
    await rig.say('a');
    await rig.bot.engine.idle();
    await rig.say('b');
    await rig.sending(1);
    expect(rig.texts()).toEqual(['a']);
  });

  it('is not sent if its run is cancelled while it waits', async () => {
    const rig = await start({ rate });
    for (const text of 'abc') await rig.say(text);
    await until(() => rig.texts().length === 2);
    await rig.sending(1);
    await rig.bot.engine.runs.cancel((await rig.bot.engine.runs.list())[2]!.id);
    realNow += SHORTLY_MS;
    await rig.bot.engine.idle();

    expect(rig.texts().sort()).toEqual(['a', 'b']);
    expect(rig.errors).toEqual([]);
  });

  it("waits behind staff's words, and is not sent if its chat is paused meanwhile", async () => {
    const rig = await start({ rate: { posts: 1, perMs: SHORTLY_MS } });
    const address = rig.bot.channel.to({ adapter: 'telegram', threadId: 'telegram:1001' });
    for (const text of 'abc') await rig.say(text);
    await rig.sending(2);
    await rig.bot.engine.chats.pause(address);
    await rig.bot.engine.chats.say(address, 'staff', { key: 'k' });
    await rig.sending(3);
    realNow += SHORTLY_MS;
    await until(() => rig.texts().length === 2);
    await until(async () => ((realNow += SHORTLY_MS), (await rig.bot.engine.stats()).running === 0));

    expect(rig.texts()).toEqual(['a', 'staff', 'c']);
    expect(rig.errors).toEqual([]);
  });

  it('gives up its place when its signal aborts', async () => {
    const { bot, texts, sending, errors } = await start({ rate: { posts: 1, perMs: SHORTLY_MS } });
    const address = bot.channel.to({ adapter: 'telegram', threadId: 'telegram:7' });
    const out = (body, signal?) => bot.channel.out({ kind: 'message', key: body, body }, address, { signal });
    const aborter = new AbortController();
    await out('a');
    const [aborted, next] = [out('b', aborter.signal), out('c')];
    await sending(2);
    aborter.abort();
    await expect(aborted).rejects.toThrow('aborted');
    realNow += SHORTLY_MS;
    await next;

    expect(texts()).toEqual(['a', 'c']);
    expect(errors).toEqual([]);
  });

  it('spends the rate for each part and each file', async () => {
    const { bot, api, sending } = await start({ rate });
    const address = bot.channel.to({ adapter: 'telegram', threadId: 'telegram:7' });
    const files = [{ name: 'a.txt', mimeType: 'text/plain', data: new Uint8Array(1) }];
    api.intercept('/sendDocument', () => ({ json: { ok: true, result: {} } }));
    const requests = () => api.calls.filter(({ path }) => path.includes('/send')).length;
    const sent = bot.channel.out({ kind: 'message', key: 'k', body: 'word '.repeat(1000), files }, address);
    await until(() => requests() === 2);
    await sending(1);
    expect(requests()).toBe(2);

    realNow += SHORTLY_MS;
    await sent;
    expect(requests()).toBe(3);
  });

  it("does not wait for its chat's rate", async () => {
    const rig = await start();
    for (const text of 'abc') await rig.say(text, 7);
    await rig.bot.engine.idle();
    expect(rig.texts()).toEqual(['a', 'b', 'c']);
  });

  it.each([
    ['rate: false', { rate: false }],
    ['pace: false', { channel: { pace: false } }],
  ])('is not paced with %s', async (_, options) => {
    const rig = await start(options);
    for (let count = 0; count < 31; count++) await rig.say('a');
    await rig.bot.engine.idle();
    expect(rig.texts()).toHaveLength(31);
  });
});

describe("a stream's updates", () => {
  it('leave room for the final texts of five streams in one group', async () => {
    const rig = await start();
    const streams = [];
    for (const name of 'abcde') streams.push(await rig.stream(name, -100));
    for (let second = 0; second < 15; second++) {
      for (const stream of streams) stream.write('word ');
      realNow += 1000;
      await rig.advance(1000);
    }
    expect(rig.api.posts).toHaveLength(5);
    expect(rig.texts()).toHaveLength(10);

    for (const stream of streams) stream.end('end');
    await rig.bot.engine.idle();
    expect(rig.texts().slice(10)).toEqual(Array(5).fill(`${'word '.repeat(15)}end`));
  });

  it('give way to a final text in their chat, and the latest is shown once there is room', async () => {
    const rig = await start();
    await rig.say('a', 7);
    const stream = await rig.stream('b', 7);
    for (const word of ['one ', 'two']) {
      stream.write(word);
      await rig.advance(400);
    }
    expect(rig.texts()).toEqual(['a']);
    await rig.advance(400);
    expect(rig.texts()).toEqual(['a', 'one two']);
  });

  it('take half of the overall rate, and first words go before the others', async () => {
    const rig = await start({ rate: { posts: 2, perMs: 500 } });
    const [early, late] = [await rig.stream('a'), await rig.stream('b')];
    early.write('early');
    await rig.advance(1000);
    late.write('late');
    await rig.advance(0);
    expect(rig.texts()).toEqual(['early']);

    realNow += 500;
    early.write(' again');
    await rig.advance(0);
    await rig.advance(250);
    expect(rig.texts()).toEqual(['early', 'late']);
    realNow += 1000;
    await rig.advance(250);
    expect(rig.texts()).toEqual(['early', 'late', 'early again']);
  });

  it('pass no final text that waits', async () => {
    const rig = await start({ rate: { posts: 1, perMs: HOUR } });
    const stream = await rig.stream('a');
    for (const text of 'bc') await rig.say(text);
    await until(() => rig.texts().length === 1);
    await rig.sending(1);
    realNow += HOUR;
    stream.write('words');
    await rig.sending(1);
    expect(rig.texts()).toEqual(['b']);
  });
});
