// Wrote sqlite.sql, postgres.sql and shown.json, which is what the chats and the public API showed when the process
// died. They stand for what release 191d761 stored, so no later code may write them:
//
//   git worktree add ../release 191d761
//   cp -r test/host/stores/format-3 ../release/test/host/stores/
//   cd ../release && npm ci && node scripts/setup.mjs && npx tsx test/host/stores/format-3/make.ts
//
// Use Postgres 15, the oldest that is to load the dump.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { dumpKilled } from '../../support/dump.js';
import { formatThreeBot, type Point, readAll } from './bot.js';
import { startTelegram } from './telegram.js';

const SHOWN = new URL('shown.json', import.meta.url);
const DAY = 24 * 60 * 60 * 1000;
const FORBIDDEN = Object.assign(new Error('Forbidden.'), { status: 403 });
// Postgres times a retry by its own clock, so the wait has to outlast this process.
const AWAY = Object.assign(new Error('Away.'), { status: 503, retryAfterMs: 30_000 });
const withFile = (bytes: string) => ({
  attachments: [{ type: 'image' as const, name: 'a.png', mimeType: 'image/png', data: Buffer.from(bytes, 'latin1') }],
});

async function until(condition: () => unknown) {
  while (!(await condition())) await setTimeout(5);
}

await dumpKilled(import.meta.dirname, 'format_3', async (store, kind) => {
  const reached = new Set<Point>();
  let stopped = false;
  const telegram = await startTelegram(['note roses', 'note tulips'], () => {});
  const { bot, engine, adapter, clock, errors, send, click, state, addressOf, runOf, postsIn } = formatThreeBot(store, {
    telegram: telegram.adapter,
    reach(point) {
      reached.add(point);
      if (point === 'outage') throw AWAY;
      if (point === 'intake') throw new Error('Not now.');
      return point === 'saga, part 2' ? until(() => stopped) : new Promise(() => {});
    },
  });
  /** Sends, and waits for `isThere`. Each message has a time of its own, and all are within a second. */
  async function sendUntil(isThere: () => unknown, ...message: Parameters<typeof send>) {
    await clock.advance(10);
    assert.equal(await send(...message), 200);
    await until(isThere);
  }
  const say = (...message: Parameters<typeof send>) => sendUntil(() => engine.idle().then(() => true), ...message);
  const isAt = (point: Point) => () => reached.has(point);
  const awaitsRetry = (text: string) => async () => {
    const { status, attempts } = await runOf(text);
    return status === 'queued' && attempts === 1;
  };

  // Flora's first update is answered, and her second is put aside.
  await bot.start();
  await until(() => telegram.isConfirmed() && telegram.api.posts.length === 1);

  // What adapters keep: a profile, an id by its name, a cache that holds an id, and a token.
  await state().set('test:user:id-Adela', { name: 'Adela' });
  await state().set('test:id-by-name:boris', 'id-Boris');
  await state().appendToList('test:participants:shop', 'id-Cyril', { ttlMs: DAY });
  await state().set('test:installation', { token: 'not-a-real-token' });

  await say('Edgar', 'direct-erased', 'note walnuts');
  await engine.erase({ adapter: 'test', authorId: 'id-Edgar' });

  await say('Adela', 'direct-ticket', 'note ticket one');
  await say('Adela', 'direct-corrected', 'correct spelling');
  await say('Adela', 'direct-files', 'note picture', withFile("\x00\xff'first picture"));
  await say('Adela', 'direct-reminder', 'remind dentist');
  for (const fruit of ['apples', 'pears', 'plums', 'figs', 'dates', 'limes', 'kiwis'])
    await say('Simon', 'direct-summary', `note ${fruit}`);

  await say('Paula', 'direct-paused', 'note hinges');
  await engine.chats.pause(addressOf('direct-paused'), { reason: 'Complaint about hinges' });
  await say('Paula', 'direct-paused', 'note screws');
  await clock.advance(10);
  await engine.chats.say(addressOf('direct-paused'), 'New hinges are on their way.', {
    key: 'reply',
    by: 'Stella',
    agent: 'scribe',
  });
  await engine.idle();
  await say('Paula', 'group-handed-over', 'escalate lost keys');

  await say('Gustav', 'shop-1:1', 'find 1');
  await say('Gustav', 'shop-2:1', 'find 2, refund 40');
  await say('Gustav', 'shop-3:1', 'refund 10');
  await clock.advance(10);
  await click('shop-3:1', 'Approve');
  await engine.idle();
  await say('Rhoda', 'group-shop', 'same here');

  // Hilda stops a reply while its second part is on its way, and then asks for something else.
  await sendUntil(isAt('saga, part 2'), 'Hilda', 'direct-stop', 'write saga');
  await sendUntil(() => postsIn('direct-stop').length === 2, 'Hilda', 'direct-stop', 'stop');
  stopped = true;
  await until(() => postsIn('direct-stop').length === 3);
  await engine.idle();
  await setTimeout(500);
  await say('Hilda', 'direct-stop', 'ask candles');

  // The edit that would close this notice fails.
  await say('Hilda', 'direct-withdrawn', 'ask mirrors');
  adapter.fail(1, AWAY);
  await engine.runs.cancel((await runOf('ask mirrors')).id);
  await setTimeout(500);

  // Sends that are owed: by a run that has failed, and by a tool and a `once` whose runs wait for a retry.
  adapter.fail(1, FORBIDDEN);
  await say('Oscar', 'direct-owed-failed', 'pay rent');
  adapter.fail(1, AWAY);
  await sendUntil(awaitsRetry('find 5'), 'Oscar', 'direct-shop-owed', 'find 5');
  adapter.fail(1, AWAY);
  await sendUntil(awaitsRetry('pay water'), 'Oscar', 'direct-owed-retry', 'pay water');

  await sendUntil(awaitsRetry('check boiler'), 'Oscar', 'direct-outage', 'check boiler');
  await sendUntil(() => true, 'Oscar', 'direct-outage', 'note radiator');

  await sendUntil(isAt('read'), 'Adela', 'direct-files', 'read both', withFile('\\\x80second picture'));
  await sendUntil(isAt('edit'), 'Adela', 'direct-edit', 'edit draft');
  await sendUntil(isAt('essay, part 2'), 'Adela', 'direct-long', 'write essay');
  await sendUntil(isAt('stream'), 'Adela', 'direct-stream', 'stream poem');
  await sendUntil(isAt('ship'), 'Gustav', 'direct-parcel', 'track 7, ship 8');
  // No call waits for a stream's record, or for that of an own agent's tool call.
  await setTimeout(500);

  // Beside the update that fails, only the failed run is reported.
  assert.equal(errors.filter(({ message }) => !message.includes('telegram')).length, 1);
  const posts = adapter.posts.map(({ file, ...post }) => ({ ...post, ...(file && { file: { name: file.name } }) }));
  const shown = { now: clock.now(), posts, ...(await readAll(engine)) };
  if (kind === 'sqlite') writeFileSync(SHOWN, `${JSON.stringify(shown)}\n`);
  else assert.deepEqual(shown, JSON.parse(readFileSync(SHOWN, 'utf8')));
});
