import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Engine } from 'chatlane/engine';
import { check, type Evidence } from './check.js';
import { DATABASES } from './databases.js';
import { startModel, startTelegram } from './stand-ins.js';
import { planTraffic, seeded, toWebhook, type Update } from './traffic.js';
import { startWorkers } from './workers.js';

export interface SoakOptions {
  store: keyof typeof DATABASES;
  size: number;
  chats: number;
  kills: number;
  /** How many of each kind: of the platform, the model and the store. */
  outages: number;
  /** It fixes the traffic and where each fault is due. What a fault hits depends on timing too. */
  seed: number;
  /** Runs the bot from the build instead of the source. */
  built?: boolean;
  onProgress?: (answered: number) => void;
}

/** Telegram's default for one bot's webhooks. */
const CONNECTIONS = 40;
const REDELIVERIES = 0.03;
const OUTAGE_MS = 1000;
/** Longer than a Postgres lease. Every second outage of the store takes this long. */
const LONG_OUTAGE_MS = 12_000;
/** Twice the longest wait between a run's tries in an outage. */
const STALL_MS = 120_000;

export async function soak({ store, size, chats, kills, outages, seed, built, onProgress }: SoakOptions) {
  const started = performance.now();
  const [planned, chance] = [seeded(seed), seeded(seed + 1)];
  const updates = planTraffic(size, chats, planned);
  const folder = mkdtempSync(join(tmpdir(), 'chatlane-soak-'));
  const sendLog = join(folder, 'sends.log');
  const database = DATABASES[store](folder);
  function removeData() {
    database.remove();
    rmSync(folder, { recursive: true, maxRetries: 3 });
  }
  // A Postgres server would outlive an interrupted soak.
  process.once('exit', removeData);
  const [telegram, model] = await Promise.all([startTelegram(chance), startModel(chance)]);
  const settings = { database: database.options, telegram: telegram.url, model: model.url, sendLog };
  const workers = startWorkers(database.workers, settings, built ? [] : ['--import=tsx']);
  const engine = new Engine({ store: database.createStore(), agents: [], channels: [] });
  const { answered } = telegram.seen;
  const webhooks = { acknowledged: 0, refused: 0, redelivered: 0 };
  const made = { platform: 0, model: 0, store: 0 };

  let [progress, progressAt, givenUp] = [0, performance.now(), false];
  const watch = setInterval(() => {
    onProgress?.(answered.size);
    const now = webhooks.acknowledged + answered.size;
    if (now > progress) [progress, progressAt] = [now, performance.now()];
    givenUp ||= performance.now() - progressAt > STALL_MS || workers.seen.crashes.length > 0;
  }, 1000);
  async function until(condition: () => boolean | Promise<boolean>, everyMs = 25) {
    while (!givenUp && !(await condition())) await sleep(everyMs);
  }

  /** For each series of faults, how far the traffic may get until its next one begins. So none falls on an idle bot. */
  const gates = new Map<unknown, number>();
  async function series(count: number, fault: (index: number, begin: () => void) => Promise<void>) {
    const spacing = size / (count + 1);
    const dues = Array.from({ length: count }, (_, index) => (index + 0.5 + planned() / 2) * spacing);
    const holdFor = (index: number) => gates.set(fault, (dues[index] ?? Infinity) + spacing / 4);
    holdFor(0);
    for (const [index, due] of dues.entries()) {
      await until(() => webhooks.acknowledged >= due);
      if (!givenUp) await fault(index, () => holdFor(index + 1));
    }
  }

  async function kill(index: number, begin: () => void) {
    const place = index % database.workers;
    await until(() => workers.isUp(place));
    // Just after a post, when runs are sure to be executing.
    const { length } = telegram.seen.posts;
    begin();
    await until(() => telegram.seen.posts.length > length || answered.size === size, 1);
    workers.kill(place);
  }

  /** An outage lasts until the bot has run into it. */
  async function outage(index: number, begin: () => void) {
    const kind = (['store', 'model', 'platform'] as const)[index % 3]!;
    const service = { platform: telegram, model, store: undefined }[kind];
    if (service) service.down = true;
    else await database.down();
    const refused = () => (service ?? webhooks).refused;
    const before = refused();
    begin();
    await sleep(!service && made.store % 2 === 1 ? LONG_OUTAGE_MS : OUTAGE_MS);
    await until(() => refused() > before);
    if (service) service.down = false;
    else database.up();
    made[kind]++;
  }

  const deliver = (update: Update) =>
    until(async () => {
      const status = await workers.offer(toWebhook(update));
      if (status === 503) webhooks.refused++;
      return status >= 200 && status < 300;
    }, 100);

  let begun = 0;
  /** A chat keeps to one connection, so its updates arrive in order. */
  async function connection(index: number) {
    const own = updates.filter(({ chat }) => chat % CONNECTIONS === index);
    for (const [place, update] of own.entries()) {
      await until(() => begun < Math.min(...gates.values(), answered.size + 3 * chats));
      begun++;
      await deliver(update);
      webhooks.acknowledged++;
      if (chance() > REDELIVERIES) continue;
      // As if a 2xx had been lost: this one's, or one from long ago.
      await deliver(chance() < 0.5 ? update : own[Math.floor(chance() * place)]!);
      webhooks.redelivered++;
    }
  }

  async function listRuns() {
    const runs: Evidence['runs'] = [];
    for (let after: string | undefined; ; ) {
      const page = await engine.runs.list({ limit: 10_000, after });
      if (page.length === 0) return runs;
      runs.push(...page.map(({ input, status }) => ({ text: input.message.text, status })));
      after = page.at(-1)!.id;
    }
  }

  try {
    const faults = [series(kills, kill), series(3 * outages, outage)];
    await Promise.all([...faults, ...Array.from({ length: CONNECTIONS }, (_, index) => connection(index))]);
    await until(() => engine.stats().then(({ queued, running }) => queued + running === 0), 1000);
    await workers.stop();
    const { killedAt, crashes, failedStarts } = workers.seen;
    if (crashes.length > 0) throw new Error(`A bot ended by itself:\n${crashes[0]}`);

    const { posts, edits } = telegram.seen;
    const { prompts, broken } = model.seen;
    const [runs, lines] = [await listRuns(), readFileSync(sendLog, 'utf8').split('\n')];
    const { violations, repeats } = check({ updates, runs, posts, prompts, sendLog: lines, killedAt });
    const clicks = updates.filter(({ kind }) => kind === 'click').length;
    const counts = {
      messages: size - clicks,
      clicks,
      'streamed answers': updates.filter(({ kind }) => kind === 'question').length,
      chats: new Set(updates.map(({ chat }) => chat)).size,
      workers: database.workers,
      runs: runs.length,
      answered: answered.size,
      posts: posts.length,
      edits,
      SIGKILLs: killedAt.size,
      'starts that failed': failedStarts,
      'platform outages': made.platform,
      'platform calls refused': telegram.refused,
      'posts whose answer was lost': posts.filter(({ answerLost }) => answerLost).length,
      'model outages': made.model,
      'model calls refused': model.refused,
      'streams broken off': broken,
      'store outages': made.store,
      'webhooks answered 503': webhooks.refused,
      'webhooks redelivered after a 2xx': webhooks.redelivered,
      'replies repeated after a kill in their post': repeats.kill,
      'replies repeated after a lost answer': repeats.lostAnswer,
      seconds: Math.round((performance.now() - started) / 1000),
    };
    return { counts, violations: { ...violations, stalls: givenUp ? [`at ${answered.size} answers`] : [] } };
  } finally {
    givenUp = true;
    clearInterval(watch);
    await workers.stop();
    telegram.close();
    model.close();
    process.off('exit', removeData);
    removeData();
  }
}
