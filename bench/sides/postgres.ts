import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { PgBoss } from 'pg-boss';
import { agentThat, defaultChannel, NO_HOOKS, runRequest, trivialAdapter } from '../support/bots.js';
import { hold, ratePerSecond } from '../support/measure.js';

type Database = { connectionString: string; schema: string };
const CHATS = 1000;
const SLOTS = 100;

// Each worker returns how many it did, and when it began and ended them, so that starting and stopping are not timed.
function tally() {
  const done = { count: 0, from: Infinity, to: 0 };
  return { done, add: () => Object.assign(done, { count: done.count + 1, to: Date.now() }) };
}

export async function queueRuns(database: Database, count: number, chats = CHATS, firstChat = 0) {
  const store = createPostgresStore(database);
  await store.open(NO_HOOKS, { guest: true });
  await ratePerSecond(count, (index) => {
    const [id, chat] = [randomUUID().replaceAll('-', ''), firstChat + (index % chats)];
    return store.add({ id, lane: `${chat}`, maxRuns: 1, request: runRequest(id, chat), createdAt: Date.now() });
  });
  await store.close();
}

/** Executes all that is queued, or stops soon after `enough` runs. */
export async function executeRuns(database: Database, enough?: number) {
  const { done, add } = tally();
  const { released, release } = hold();
  const agent = agentThat(() => add().count === enough && release());
  const channels = [defaultChannel(trivialAdapter())];
  const store = createPostgresStore(database);
  const engine = new Engine({ store, agents: [agent], channels, concurrency: SLOTS });
  await engine.start();
  done.from = Date.now();
  await (enough ? released : engine.idle());
  await engine.stop();
  return done;
}

async function startBoss(database: Database) {
  const boss = await new PgBoss({ ...database, schedule: false }).on('error', console.error).start();
  await boss.createQueue('jobs', { policy: 'key_strict_fifo' });
  return boss;
}

export async function queueJobs(database: Database, count: number) {
  const boss = await startBoss(database);
  await ratePerSecond(count, (index) => boss.send('jobs', { index }, { singletonKey: `${index % CHATS}` }));
  await boss.stop();
}

/** pg-boss at its fastest for this work: batches fetched and completed in a loop, with no polling delay. */
export async function executeJobs(database: Database) {
  const { done, add } = tally();
  const boss = await startBoss(database);
  done.from = Date.now();
  for (let misses = 0; misses < 20; ) {
    const jobs = await boss.fetch('jobs', { batchSize: SLOTS });
    misses = jobs.length > 0 ? 0 : misses + 1;
    jobs.forEach(add);
    await (jobs.length > 0 ? boss.complete('jobs', jobs) : setTimeout(10));
  }
  await boss.stop();
  return done;
}
