// Wrote sqlite.sql and postgres.sql. They stand for what release 688ac99 stored, so no later code may write them:
//
//   git worktree add ../release 688ac99
//   cp -r test/host/stores/format-1 ../release/test/host/stores/
//   cp test/host/support/dump.ts ../release/test/host/support/
//   cd ../release && npm ci && node scripts/setup.mjs && npx tsx test/host/stores/format-1/make.ts
//
// Use Postgres 15, the oldest that is to load the dump.
import { setTimeout } from 'node:timers/promises';
import { dumpKilled } from '../../support/dump.js';
import { formatOneBot, type Point } from './bot.js';

await dumpKilled(import.meta.dirname, 'format_1', async (store) => {
  const reached = new Set<Point>();
  const { engine, send } = formatOneBot(store, {
    reach(point) {
      reached.add(point);
      if (point === 'flaky') throw new Error('Try later.');
      if (point === 'broken') throw Object.assign(new Error('Out of ink.'), { retryable: false });
      return new Promise(() => {});
    },
  });
  await engine.start();
  for (const [place, text, name] of [
    ['direct-notes', 'milk'],
    ['direct-notes', 'Grüße, 你好 🙂 \'single\' "double" \\'],
    ['group-notes', 'tea', 'Ada'],
    ['group-notes', 'coffee', 'Bo'],
    ['direct-shop', 'find 1'],
    ['group-shop', 'find 2', 'Ada'],
    ['group-shop', 'find 3', 'Bo'],
    ['direct-shop-refund', 'find 4, refund 40'],
    ['direct-notes-ask', 'ask'],
    ['direct-notes-broken', 'broken'],
  ]) {
    await send(place!, text!, name);
    await engine.idle();
  }
  await send('direct-notes-flaky', 'flaky');
  await send('direct-notes-long', 'long');
  await send('direct-shop-find', 'find 7, find 8');
  await send('direct-shop-ship', 'ship 9');
  for (const text of ['between emits', 'first', 'second', 'third']) await send('direct-notes-queue', text);

  const backingOff = async () => (await engine.runs.list({ status: 'queued' })).some(({ attempts }) => attempts > 0);
  while (reached.size < 6 || !(await backingOff())) await setTimeout(5);
});
