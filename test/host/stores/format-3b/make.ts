// Wrote sqlite.sql, postgres.sql and shown.json as ../format-3/make.ts says, with the same release, 191d761.
// These hold the rarer states of format 3.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { dumpKilled } from '../../support/dump.js';
import { rareBot } from './bot.js';

const SHOWN = new URL('shown.json', import.meta.url);
const FORBIDDEN = Object.assign(new Error('Forbidden.'), { status: 403 });
const final = (text: string) => Object.assign(new Error(text), { retryable: false });

async function until(condition: () => unknown) {
  while (!(await condition())) await setTimeout(5);
}

await dumpKilled(import.meta.dirname, 'format_3b', async (store, kind) => {
  const takes = ['first', 'second'];
  const bot = rareBot(store, undefined, async (point) => {
    if (point === 'take') return takes.shift();
    if (point === 'amend') return 'once';
    if (point === 'hang') await new Promise(() => {});
    if (point === 'break') await until(() => bot.texts('direct-break').length > 0);
    throw final('Broken.');
  });
  const { engine, adapter, clock, send, runOf } = bot;
  const is = (text: string, status: string) => until(async () => (await runOf(text)).status === status);
  async function say(place: string, text: string, status: string) {
    await send('Ada', place, text);
    await is(text, status);
  }
  async function retry(text: string) {
    await engine.runs.retry((await runOf(text)).id);
    await is(text, 'failed');
  }
  await engine.start();

  await say('direct-amend', 'note typo', 'done');
  await bot.amend('once', 'post-1');
  await engine.idle();

  await say('direct-reword', 'reword', 'failed');
  await retry('reword');
  await say('direct-break', 'break', 'failed');
  await say('direct-tell', 'tell direct-friend', 'waiting');

  await say('direct-insist', 'insist', 'waiting');
  await clock.advance(10);
  await is('insist', 'failed');

  // All three sends are owed. The retry delivers the first and its edit, and fails at the last.
  adapter.fail(1, FORBIDDEN);
  await say('direct-owe', 'owe', 'failed');
  const { postMessage } = adapter;
  adapter.postMessage = (threadId, message: { raw: string }) =>
    message.raw === 'Owed extra.' ? Promise.reject(FORBIDDEN) : postMessage(threadId, message as never);
  await retry('owe');

  // The approved run is back in its lane, behind a later one that has begun.
  await say('direct-lane', 'ask tea', 'waiting');
  await say('direct-lane', 'hang lane', 'running');
  await say('direct-lane', 'note last', 'queued');
  await bot.approveIn('direct-lane');
  await is('ask tea', 'queued');

  await say('direct-pair', 'hang left', 'running');
  await say('direct-pair', 'hang right', 'running');
  await say('direct-pair', 'hang third', 'queued');

  await say('direct-cancel', 'hang cancelled', 'running');
  const transcripts: Record<string, unknown> = {};
  for (const { address } of await engine.runs.list()) transcripts[address] ??= await engine.chats.transcript(address);
  const timelines: Record<string, unknown> = {};
  for (const { id } of await engine.runs.list()) timelines[id] = (await engine.runs.get(id))!.timeline;
  const earlier = existsSync(SHOWN) && JSON.parse(readFileSync(SHOWN, 'utf8'));
  const shown = { now: clock.now(), posts: adapter.posts, transcripts, timelines };
  writeFileSync(SHOWN, `${JSON.stringify({ ...earlier, [kind]: shown })}\n`);
  // On the store itself, so that the engine does not get to end the run.
  await store.cancel((await runOf('hang cancelled')).id, clock.now());
});
