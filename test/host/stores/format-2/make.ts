// Wrote sqlite.sql, postgres.sql and posts.jsonl, which is what the chats showed when the process died.
// They stand for what release a82bae7 stored, so no later code may write them:
//
//   git worktree add ../release a82bae7
//   cp -r test/host/stores/format-2 ../release/test/host/stores/
//   cp test/host/support/dump.ts ../release/test/host/support/
//   cd ../release && npm ci && node scripts/setup.mjs && npx tsx test/host/stores/format-2/make.ts
//
// Use Postgres 15, the oldest that is to load the dump.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { dumpKilled } from '../../support/dump.js';
import { formatTwoBot, type Point } from './bot.js';

const POSTS = new URL('posts.jsonl', import.meta.url);

const withFile = (hex: string) => ({
  attachments: [{ type: 'image' as const, name: 'a.png', mimeType: 'image/png', data: Buffer.from(hex, 'hex') }],
});

async function until(condition: () => unknown) {
  while (!(await condition())) await setTimeout(5);
}

await dumpKilled(import.meta.dirname, 'format_2', async (store, kind) => {
  const reached = new Set<Point>();
  const { engine, adapter, errors, send } = formatTwoBot(store, {
    reach(point) {
      reached.add(point);
      if (point === 'outage') throw Object.assign(new Error('Away.'), { status: 503 });
      return new Promise(() => {});
    },
  });
  const record = store.record.bind(store);
  let streamRecorded = false;
  store.record = async (runId, key, value) => {
    await record(runId, key, value);
    streamRecorded ||= reached.has('stream') && key.startsWith('shown:');
  };
  await engine.start();

  // One run at a time, so that the posts get the same ids on both stores.
  for (const [place, text, more] of [
    ['shop:1', 'find 1'],
    ['returns:1', 'find 2, refund 40'],
    ['direct-files', 'keep', withFile('00ff27')],
  ] as const) {
    await send(place, text, more);
    await engine.idle();
  }
  await send('direct-files', 'read', withFile('5c80'));
  await until(() => reached.has('read'));
  for (const point of ['form', 'edit', 'stream'] as const) {
    await send(`direct-${point}`, point);
    await until(() => reached.has(point));
  }
  await until(() => streamRecorded);
  await send('direct-outage', 'outage');
  await until(async () => (await store.counts()).heldUp === 1);

  assert.deepEqual(errors, []);
  const posts = adapter.posts.map((post) => JSON.stringify(post)).join('\n');
  if (kind === 'sqlite') writeFileSync(POSTS, `${posts}\n`);
  else assert.equal(posts, readFileSync(POSTS, 'utf8').trimEnd());
});
