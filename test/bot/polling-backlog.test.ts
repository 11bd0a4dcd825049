import { createMemoryState } from '@chat-adapter/state-memory';
import { createMemoryStore } from 'chatlane/engine';
import { expect, it, onTestFinished, vi } from 'vitest';
import { failStatements } from '../host/support/driver.js';
import { gate, until } from '../platforms/support/waiting.js';
import { CHECKPOINT, startTelegram, stateIn } from './support/polled-bot.js';

async function withSlowDownloads(options = {}) {
  const telegram = await startTelegram();
  const download = gate<undefined>();
  telegram.api.intercept('/getFile', () => download.opened);
  const bot = await telegram.startBot(options);
  const endDownloads = () => download.open(undefined);
  onTestFinished(endDownloads);
  return { ...telegram, bot, endDownloads };
}

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

it('holds up only the chat of a download, in order, and then keeps nothing', async () => {
  const { add, event, say, confirmed, replies, bot, endDownloads } = await withSlowDownloads();
  add(event(7, 'slow.pdf'), event(8, 'same poll'));
  await confirmed();
  add(event(7, 'behind it'), event(8, 'later poll'));
  await until(() => replies().length === 2);
  await confirmed();
  expect([replies(), await bot.held()]).toEqual([
    ['same poll', 'later poll'],
    ['slow.pdf', 'behind it'],
  ]);
  // Intake would let it pass a download that takes over 30 s.
  expect(bot.seen).not.toContain('behind it');

  endDownloads();
  await until(async () => (await bot.held()) === undefined);
  say(7, 'last');
  await until(() => replies().length === 5);
  expect([replies().slice(2), bot.errors]).toEqual([['slow.pdf', 'behind it', 'last'], []]);
});

it('confirms nothing that it could not put aside, and hands it over once', async () => {
  const { say, calls, unconfirmed, confirmed, replies, bot, endDownloads } = await withSlowDownloads();
  await until(() => calls('/getUpdates').length === 1);
  const mend = failStatements(/^(INSERT INTO|DELETE FROM) keyed_values/);
  say(7, 'slow.pdf');
  say(8, 'quick');
  await until(() => calls('/getUpdates').length > 3);
  expect(unconfirmed()).toBe(2);

  mend();
  await confirmed();
  endDownloads();
  await until(() => replies().length === 2);
  expect(bot.seen).toEqual(['slow.pdf', 'quick']);
});

it('leaves with Telegram what is beyond 1,000 held updates, and downloads 10 files of a chat at a time', async () => {
  const { add, event, calls, bot, endDownloads } = await withSlowDownloads({ agent: () => {} });
  const inGroup = (text: string) => event(7, text, { chat: { id: -100, type: 'supergroup' } });
  add(event(8, 'quick'), ...times(11, () => inGroup('@helpbot slow.pdf')), ...times(1000, String).map(inGroup));
  await until(async () => (await bot.held())?.length >= 1000 && calls('/getFile').length >= 10);
  expect([(await bot.held()).length, calls('/getFile').length]).toEqual([1000, 10]);

  endDownloads();
  await until(() => bot.seen.length === 1012);
  expect(bot.seen.slice(12)).toEqual(times(1000, String));
  expect(calls('/getUpdates').filter(({ body }) => body.limit < 1)).toEqual([]);
});

it('downloads 100 files at a time in all', async () => {
  const { add, event, confirmed, bot, endDownloads } = await withSlowDownloads({ agent: () => {} });
  add(...times(105, (index) => event(1000 + index, 'slow.pdf')));
  await confirmed();
  expect(bot.seen).toHaveLength(100);

  endDownloads();
  await until(async () => (await bot.held()) === undefined);
  expect(bot.seen).toHaveLength(105);
});

it('makes one message of an album that comes in two polls, ahead of the text behind it', async () => {
  const { say, confirmed, replies, startBot } = await startTelegram();
  await startBot();
  say(7, 'a.pdf', { media_group_id: 'album' });
  await confirmed();
  say(7, 'b.pdf', { media_group_id: 'album' });
  say(7, 'behind it');
  await until(() => replies().length === 2);

  expect(replies()).toEqual(['a.pdf\n\nb.pdf', 'behind it']);
});

it('lets a chat go on past a message that fails, and tries that again', async () => {
  const { say, confirmed, replies, startBot } = await startTelegram();
  const bot = await startBot({}, new Set(['bad']));
  say(7, 'bad');
  await confirmed();
  say(7, 'good');
  await until(() => replies().length === 1);
  bot.failing.clear();
  await until(() => replies().length === 2);

  expect(replies()).toEqual(['good', 'bad']);
});

it('finishes a download as it stops, and leaves what is behind it to the next start', async () => {
  const { say, confirmed, replies, bot, startBot, endDownloads } = await withSlowDownloads();
  for (const text of ['slow.pdf', 'behind it']) {
    say(7, text);
    await confirmed();
  }
  const stopping = bot.channel.stop();
  endDownloads();
  await stopping;
  expect([await bot.held(), bot.errors]).toEqual([['behind it'], []]);

  await bot.stop();
  await startBot({ store: bot.store });
  await until(() => replies().includes('behind it'));
});

it("takes up the checkpoint of the adapter's own loop, which the releases ran", async () => {
  const { say, confirmed, replies, calls, startBot } = await startTelegram();
  const store = createMemoryStore();
  // Without its symbols, the state passes for a stranger's.
  const state = Object.fromEntries(Object.entries(stateIn(store))) as never;
  const old = await startBot({ store, state }, new Set(['one', 'two']));
  say(7, 'one');
  say(7, 'two');
  await confirmed();
  await old.stop();
  expect(await stateIn(store).get(CHECKPOINT)).toMatchObject({ pending: [{ attempts: expect.any(Number) }, {}] });

  const polls = calls('/getUpdates').length;
  const bot = await startBot({ store });
  await until(async () => replies().length === 2 && (await bot.held()) === undefined);
  await until(() => calls('/getUpdates').length > polls);
  expect([replies(), calls('/getUpdates').at(-1)!.body.offset]).toEqual([['one', 'two'], 3]);
});

it('puts nothing slow aside in a state that may not last', async () => {
  const state = createMemoryState();
  const set = vi.spyOn(state, 'set');
  const { say, confirmed, replies, calls, endDownloads } = await withSlowDownloads({ state });
  say(7, 'slow.pdf');
  await until(() => calls('/getFile').length > 0);
  endDownloads();
  await confirmed();
  await until(() => replies().length > 0);

  expect(set.mock.calls.filter(([key]) => key === CHECKPOINT)).toEqual([]);
});
