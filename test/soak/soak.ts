import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Engine } from 'chatlane/engine';
import { encodeAddress } from '../../src/core/address.js';
import { check, type Evidence, REMEMBERED_MESSAGES } from './check.js';
import type { ToolEvent } from './check-tools.js';
import { DATABASES } from './databases.js';
import { rateForEach } from './rate-limits.js';
import { startModel, startTelegram } from './stand-ins.js';
import {
  answerTo,
  asksModel,
  isStaffs,
  nameIn,
  planTraffic,
  postsOf,
  reminderOf,
  seeded,
  textOf,
  toWebhook,
  type Update,
  waitsItsTurn,
} from './traffic.js';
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
const SAID_AGAIN = 0.5;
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
  const [sendLog, toolLog] = [join(folder, 'sends.log'), join(folder, 'tools.log')];
  const database = DATABASES[store](folder);
  function removeData() {
    database.remove();
    rmSync(folder, { recursive: true, maxRetries: 3 });
  }
  // A Postgres server would outlive an interrupted soak.
  process.once('exit', removeData);
  const [telegram, model] = await Promise.all([startTelegram(chance), startModel(chance, updates)]);
  const settings = {
    database: database.options,
    telegram: telegram.url,
    model: model.url,
    sendLog,
    toolLog,
    rate: rateForEach(database.workers),
    maxMessages: REMEMBERED_MESSAGES,
  };
  const workers = startWorkers(database.workers, settings, built ? [] : ['--import=tsx']);
  const engine = new Engine({ store: database.createStore(), agents: [], channels: [] });
  const { answered } = telegram.seen;
  const reminders = updates.filter(({ kind }) => kind === 'remind').map(reminderOf);
  /** The messages and clicks that lack their answer. One in a pause needs only to be stored. */
  const awaited = new Set(updates.filter((update) => !isStaffs(update)).map(textOf));
  const dealtWith = () => size - awaited.size;
  telegram.onAnswer = (name) => awaited.delete(name);
  let saidAgain = 0;
  const webhooks = { acknowledged: 0, refused: 0, redelivered: 0 };
  const made = { platform: 0, model: 0, store: 0 };

  let [progress, progressAt, givenUp] = [0, performance.now(), false];
  const watch = setInterval(() => {
    onProgress?.(dealtWith());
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
    await until(() => telegram.seen.posts.length > length || awaited.size === 0, 1);
    workers.kill(place);
  }

  /** How many updates may await their answers. */
  let backlog = 3 * chats;

  /** An outage lasts until the bot has run into it. */
  async function outage(index: number, begin: () => void) {
    const kind = (['store', 'model', 'platform'] as const)[index % 3]!;
    const service = { platform: telegram, model, store: undefined }[kind];
    if (service) service.down = true;
    else await until(workers.anyUp).then(() => database.down());
    const refused = () => (service ?? webhooks).refused;
    const [before, usualBacklog] = [refused(), backlog];
    // Without the store nothing is answered, so a full backlog would leave no webhook to refuse.
    if (!service) backlog = Infinity;
    begin();
    await sleep(!service && made.store % 2 === 1 ? LONG_OUTAGE_MS : OUTAGE_MS);
    // A bot that is killed meanwhile cannot start without its store, and so refuses nothing.
    await until(() => refused() > before || (!service && !workers.anyUp()));
    if (service) service.down = false;
    else database.up();
    backlog = usualBacklog;
    made[kind]++;
  }

  const deliver = (update: Update) =>
    until(async () => {
      if (isStaffs(update)) {
        const key = textOf(update);
        return workers.ask({ chat: update.chat, key, words: update.kind === 'say' ? answerTo(key) : undefined });
      }
      const status = await workers.offer(toWebhook(update));
      if (status === 503) webhooks.refused++;
      return status >= 200 && status < 300;
    }, 100);

  /** The names of the updates that were seen to be skipped in a pause. */
  const skippedInPause = new Set<string>();
  async function hasEnded(update: Update) {
    const address = encodeAddress({ adapter: 'telegram', threadId: `telegram:${update.chat}` });
    // The store may be away.
    const runs = await engine.runs.list({ address, order: 'newest', limit: 20 }).catch(() => []);
    const run = runs.find(({ input }) => nameIn(input.message.text) === textOf(update));
    if (run?.skipped === 'paused') skippedInPause.add(textOf(update));
    return run?.status === 'done';
  }

  /** Delivers an update, and now and then one again that its connection has `delivered`. */
  async function send(update: Update, delivered: Update[]) {
    const before = updates[update.id - 1]!;
    if (waitsItsTurn(update, before)) await until(() => hasEnded(before), 100);
    // Never again: it has no key, and would end a later pause.
    if (update.kind === 'resume') return deliver(update);
    await deliver(update);
    delivered.push(update);
    if (!isStaffs(update)) webhooks.acknowledged++;
    if (update.paused) awaited.delete(textOf(update));
    if (chance() > (isStaffs(update) ? SAID_AGAIN : REDELIVERIES)) return;
    // As if a 2xx had been lost: this one's, or one from long ago.
    const again = chance() < 0.5 ? update : delivered[Math.floor(chance() * delivered.length)]!;
    await deliver(again);
    if (isStaffs(again)) saidAgain++;
    else webhooks.redelivered++;
  }

  let begun = 0;
  /** A chat keeps to one connection, so its updates arrive in order. One that waits for staff holds up no other. */
  async function connection(index: number) {
    const delivered: Update[] = [];
    const waiting = new Map<number, Promise<void>>();
    for (const update of updates.filter(({ chat }) => chat % CONNECTIONS === index)) {
      if (!isStaffs(update)) {
        await until(() => begun < Math.min(...gates.values(), dealtWith() + backlog));
        begun++;
      }
      const earlier = waiting.get(update.chat);
      if (!earlier && !waitsItsTurn(update, updates[update.id - 1])) {
        await send(update, delivered);
        continue;
      }
      const sent: Promise<void> = Promise.resolve(earlier)
        .then(() => send(update, delivered))
        .finally(() => waiting.get(update.chat) === sent && waiting.delete(update.chat));
      waiting.set(update.chat, sent);
    }
    await Promise.all(waiting.values());
  }

  async function listRuns() {
    const runs: Evidence['runs'] = [];
    for (let after: string | undefined; ; ) {
      const page = await engine.runs.list({ limit: 10_000, after });
      if (page.length === 0) return runs;
      runs.push(
        ...page.map(({ input, status, skipped, createdAt }) => ({
          text: input.message.text,
          status,
          skipped,
          createdAt,
        })),
      );
      after = page.at(-1)!.id;
    }
  }

  try {
    const faults = [series(kills, kill), series(3 * outages, outage)];
    await Promise.all([...faults, ...Array.from({ length: CONNECTIONS }, (_, index) => connection(index))]);
    // Until it is due, the figures pass a reminder by.
    await until(() => reminders.every((name) => answered.has(name)), 100);
    await until(() => engine.stats().then(({ queued, running }) => queued + running === 0), 1000);
    await workers.stop();
    const { killedAt, crashes, failedStarts, staffCutOff } = workers.seen;
    if (crashes.length > 0) throw new Error(`A bot ended by itself:\n${crashes[0]}`);

    const { posts, edits, overLimit } = telegram.seen;
    const { prompts, broken, told, remindAt } = model.seen;
    const linesOf = (path: string) => readFileSync(path, 'utf8').split('\n').slice(0, -1);
    const toolEvents = [...linesOf(toolLog).map((line): ToolEvent => JSON.parse(line)), ...told];
    const runs = await listRuns();
    const { violations, repeats, paymentsCutOff } = check({
      updates,
      runs,
      posts,
      prompts,
      sendLog: linesOf(sendLog),
      toolEvents,
      remindAt,
      killedAt,
    });
    const ofKind = (wanted: Update['kind']) => updates.filter(({ kind }) => kind === wanted);
    const arrived = (names: string[]) => names.filter((name) => answered.has(name)).length;
    const clicks = ofKind('click').length;
    const counts = {
      messages: size - clicks,
      clicks,
      'streamed answers': updates.filter(asksModel).length,
      chats: new Set(updates.map(({ chat }) => chat)).size,
      workers: database.workers,
      runs: runs.length,
      answered: arrived(updates.filter((update) => !isStaffs(update)).map(textOf)),
      'stored in a pause': runs.filter(({ skipped }) => skipped === 'paused').length,
      'answered after a pause': arrived([...skippedInPause]),
      takeovers: ofKind('handover').length,
      "staff's messages": arrived(ofKind('say').map(textOf)),
      reminders: arrived(reminders),
      'tool calls': toolEvents.filter(({ event }) => event === 'started').length,
      payments: ofKind('pay').length,
      'payments cut off': paymentsCutOff,
      'sends in tools': arrived(ofKind('order').flatMap((update) => postsOf(update).slice(0, -1))),
      posts: posts.length,
      edits,
      '429s for the overall rate': overLimit.overall,
      "429s for a chat's rate": overLimit.chat,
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
      "staff's requests asked again after a kill": staffCutOff,
      "staff's words asked again once stored": saidAgain,
      'replies repeated after a kill in their post': repeats.kill,
      'replies repeated after a lost answer': repeats.lostAnswer,
      'tool calls repeated after a kill in them': repeats.tools.killInCall,
      'tool calls repeated after a kill while their result was being stored': repeats.tools.killBeforeStored,
      'tool calls repeated after a store outage took their lease': repeats.tools.lostLease,
      seconds: Math.round((performance.now() - started) / 1000),
    };
    const early = updates.filter((update) => update.answeredLate && !skippedInPause.has(textOf(update)));
    violations['answered in a pause'].push(...early.map(textOf));
    return { counts, violations: { ...violations, stalls: givenUp ? [`at ${dealtWith()} answers`] : [] } };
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
