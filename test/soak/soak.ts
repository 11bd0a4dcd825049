import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Engine } from 'chatlane/engine';
import { encodeAddress } from '../../src/core/address.js';
import { compiled } from '../host/support/compiled.js';
import { check, type Evidence, REMEMBERED_MESSAGES } from './check.js';
import type { ToolEvent } from './check-tools.js';
import { DATABASES } from './databases.js';
import { explain } from './explain.js';
import { rateForEach } from './rate-limits.js';
import { startModel, startTelegram } from './stand-ins.js';
import {
  answerTo,
  asksModel,
  type Cause,
  idIn,
  isStaffs,
  nameIn,
  planTraffic,
  postsOf,
  queryOf,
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
  stops: number;
  timeouts: number;
  /** How many of each kind: of the platform, the model and the store. */
  outages: number;
  /** It fixes the traffic and where each fault is due. What a fault hits depends on timing too. */
  seed: number;
  /** Runs the bot from the build instead of the source. */
  built?: boolean;
  onProgress?: (answered: number) => void;
}

const BOT = fileURLToPath(new URL('bot.mjs', import.meta.url));
/** Telegram's default for one bot's webhooks. */
const CONNECTIONS = 40;
const REDELIVERIES = 0.03;
const SAID_AGAIN = 0.5;
const OUTAGE_MS = 1000;
const LONG_OUTAGE_MS = 12_000;
/** How many updates may await their answers, for each chat. */
const BACKLOG = 3;
/** Twice the longest wait between a run's tries in an outage. */
const STALL_MS = 120_000;

export async function soak(options: SoakOptions) {
  const { store, size, chats, kills, stops, timeouts, outages, seed, built, onProgress } = options;
  const started = performance.now();
  const [planned, chance] = [seeded(seed), seeded(seed + 1)];
  const traffic = planTraffic(size, chats, planned);
  /** The faults add some of their own. */
  const updates = [...traffic];
  const folder = mkdtempSync(join(tmpdir(), 'chatlane-soak-'));
  const [sendLog, toolLog, errorLog] = [
    join(folder, 'sends.log'),
    join(folder, 'tools.log'),
    join(folder, 'errors.log'),
  ];
  const database = DATABASES[store](folder);
  function removeData() {
    database.remove();
    rmSync(folder, { recursive: true, maxRetries: 3 });
  }
  // A Postgres server would outlive an interrupted soak.
  process.once('exit', removeData);
  const acknowledged = new Set<number>();
  const corrected = ({ id }: Update) => until(() => acknowledged.has(id + 1));
  const [telegram, model] = await Promise.all([startTelegram(chance), startModel(chance, updates, corrected)]);
  const settings = {
    database: database.options,
    telegram: telegram.url,
    model: model.url,
    sendLog,
    toolLog,
    errorLog,
    rate: rateForEach(database.workers),
    maxMessages: REMEMBERED_MESSAGES,
  };
  const workers = startWorkers(database.workers, settings, built ? BOT : compiled(BOT));
  const engine = new Engine({ store: database.createStore(), agents: [], channels: [] });
  const { answered } = telegram.seen;
  const reminders = updates.filter(({ kind }) => kind === 'remind').map(reminderOf);
  /** The messages and clicks that lack their answer. One that gets none of its own needs only to be stored. */
  const awaited = new Set(updates.filter((update) => !isStaffs(update)).map(textOf));
  const dealtWith = () => size - awaited.size;
  telegram.onAnswer = (name) => awaited.delete(name);
  let saidAgain = 0;
  const webhooks = { refused: 0, redelivered: 0 };
  const made = { kill: 0, stop: 0, timeout: 0, store: 0, platform: 0, model: 0 };
  const faultLog: string[] = [];

  let [progress, progressAt, givenUp] = [0, performance.now(), false];
  const watch = setInterval(() => {
    onProgress?.(dealtWith());
    const now = acknowledged.size + answered.size;
    if (now > progress) [progress, progressAt] = [now, performance.now()];
    givenUp ||= performance.now() - progressAt > STALL_MS || workers.seen.crashes.length > 0;
  }, 1000);
  async function until(condition: () => boolean | Promise<boolean>, everyMs = 25) {
    while (!givenUp && !(await condition())) await sleep(everyMs);
  }

  /** For each series of faults, how far the traffic may get until its next one begins. So none falls on an idle bot. */
  const gates = new Map<unknown, number>();
  async function series<Kind extends keyof typeof made>(
    counts: Record<Kind, number>,
    fault: (kind: Kind, due: () => Promise<void>) => Promise<void>,
  ) {
    // Each kind is spread evenly among the others.
    const kinds = (Object.entries(counts) as [Kind, number][])
      .flatMap(([kind, length]) => Array.from({ length }, (_, index) => ({ kind, place: (index + 0.5) / length })))
      .sort((a, b) => a.place - b.place);
    const spacing = size / (kinds.length + 1);
    const dues = kinds.map((_, index) => (index + 0.5 + planned() / 2) * spacing);
    const holdFor = (index: number) => gates.set(fault, (dues[index] ?? Infinity) + spacing / 4);
    holdFor(0);
    for (const [index, { kind }] of kinds.entries()) {
      if (givenUp) return;
      let from = 0;
      await fault(kind, async () => {
        await until(() => acknowledged.size >= dues[index]!);
        holdFor(index + 1);
        from = Date.now();
      });
      made[kind]++;
      faultLog.push(`${kind} ${from} to ${Date.now()}`);
    }
  }

  /** An update beyond the planned ones, in a chat of its own. */
  function extra(kind: Update['kind'], heldFor?: Cause): Update {
    updates.push({ id: updates.length, chat: chats + updates.length, kind, heldFor });
    return updates.at(-1)!;
  }

  /** Has a payment and a repeatable call begin and hang, so that a fault is sure to fall inside them. */
  async function holdCalls(cause: Cause) {
    // The two may be in different workers, and a kill is to leave one standing.
    const held = cause === 'kill' ? [extra('pay', cause)] : [extra('pay', cause), extra('order', cause)];
    const names = held.map(textOf);
    await Promise.all(held.map(deliver));
    await until(() => names.every((name) => workers.seen.began.has(name)));
    return {
      lives: [...new Set(names.map((name) => workers.seen.began.get(name)!))],
      areAborted: () => names.every((name) => workers.seen.aborted.has(name)),
    };
  }

  /** The faults that cut calls off. They come one at a time, so that each cut has a known cause. */
  async function cut(kind: 'kill' | 'stop' | 'timeout' | 'store', due: () => Promise<void>) {
    if (kind === 'store') return storeOutage(due);
    const { lives, areAborted } = await holdCalls(kind);
    await due();
    // Just after a post, unless none is coming.
    const [{ length }, latest] = [telegram.seen.posts, performance.now() + 200];
    await until(() => telegram.seen.posts.length > length || performance.now() > latest, 1);
    if (kind === 'timeout') for (const life of lives) workers.timeOut(life);
    await (kind === 'timeout' ? until(areAborted) : Promise.all(lives.map((life) => workers.end(life, kind))));
  }

  /** Every second one is long. Where there are leases, that is the first, and it lasts until they are lost. */
  async function storeOutage(due: () => Promise<void>) {
    const isLong = made.store % 2 === (database.hasLeases ? 0 : 1);
    const held = isLong && database.hasLeases ? await holdCalls('lost lease') : undefined;
    await due();
    await until(workers.anyUp);
    await database.down();
    const before = webhooks.refused;
    // The backlog may be full, which would leave no webhook to refuse.
    const delivering = deliver(extra('message'));
    await (held ? until(held.areAborted) : sleep(isLong ? LONG_OUTAGE_MS : OUTAGE_MS));
    await until(() => webhooks.refused > before);
    database.up();
    await delivering;
  }

  /** An outage lasts until the bot has run into it. */
  async function outage(kind: 'model' | 'platform', due: () => Promise<void>) {
    const service = kind === 'model' ? model : telegram;
    await due();
    const before = service.refused;
    service.down = true;
    await sleep(OUTAGE_MS);
    await until(() => service.refused > before);
    service.down = false;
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
  async function statusOf(update: Update) {
    const address = encodeAddress({ adapter: 'telegram', threadId: `telegram:${update.chat}` });
    // The store may be away.
    const runs = await engine.runs.list({ address, order: 'newest', limit: 20 }).catch(() => []);
    const run = runs.find(({ input }) => nameIn(input.message.text) === textOf(update));
    if (run?.skipped === 'paused') skippedInPause.add(textOf(update));
    return run?.status;
  }

  /** Asking the store is slow, so it first waits for what the chat shows. */
  async function reaches(update: Update, status: 'done' | 'waiting') {
    if (!update.answeredLate) await until(() => postsOf(update).every((name) => answered.has(name)));
    await until(async () => (await statusOf(update)) === status, 100);
  }

  /** A correction comes in mid-call, an answer once its question is open, and anything else after the tool's run has answered. */
  async function follow(update: Update, caller: Update) {
    const name = textOf(caller);
    // A fault can end the call before the soak has heard of it.
    const wasCut = () => model.seen.told.some(({ text }) => text === name);
    if (caller.steered) return until(() => workers.seen.began.has(name) || wasCut(), 100);
    if (caller.kind !== 'ask') return until(() => answered.has(name), 100);
    await reaches(caller, 'waiting');
    const { posts } = telegram.seen;
    const index = posts.findLastIndex(({ text }) => nameIn(text) === queryOf(caller));
    if (update.kind === 'choice') update.button = { messageId: index + 1, data: posts[index]?.button ?? '' };
  }

  /** Delivers an update, and now and then one again that its connection has `delivered`. */
  async function send(update: Update, delivered: Update[]) {
    const before = updates[update.id - 1]!;
    if (update.behind) await follow(update, update.behind);
    if (waitsItsTurn(update, before)) await reaches(before, 'done');
    // Never again: it has no key, and would end a later pause.
    if (update.kind === 'resume') return deliver(update);
    await deliver(update);
    delivered.push(update);
    if (!isStaffs(update)) acknowledged.add(update.id);
    if (!postsOf(update).includes(textOf(update))) awaited.delete(textOf(update));
    if (chance() > (isStaffs(update) ? SAID_AGAIN : REDELIVERIES)) return;
    // As if a 2xx had been lost: this one's, or one from long ago.
    const again = chance() < 0.5 ? update : delivered[Math.floor(chance() * delivered.length)]!;
    await deliver(again);
    if (isStaffs(again)) saidAgain++;
    else webhooks.redelivered++;
  }

  let begun = 0;
  /** A chat keeps to one connection, so its updates arrive in order. One that waits holds up no other. */
  async function connection(index: number) {
    const delivered: Update[] = [];
    const waiting = new Map<number, Promise<void>>();
    for (const update of traffic.filter(({ chat }) => chat % CONNECTIONS === index)) {
      if (!isStaffs(update)) {
        // The model waits for a correction, so nothing may hold that back.
        if (!update.behind?.steered)
          await until(() => begun < Math.min(...gates.values(), dealtWith() + BACKLOG * chats));
        begun++;
      }
      const earlier = waiting.get(update.chat);
      if (!earlier && !update.behind && !waitsItsTurn(update, updates[update.id - 1])) {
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
    const runs: (Evidence['runs'][number] & { id: string })[] = [];
    for (let after: string | undefined; ; ) {
      const page = await engine.runs.list({ limit: 10_000, after });
      if (page.length === 0) return runs;
      runs.push(
        ...page.map(({ id, input, status, skipped, createdAt }) => ({
          id,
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
    const faults = [
      series({ timeout: timeouts, stop: stops, kill: kills, store: outages }, cut),
      series({ model: outages, platform: outages }, outage),
    ];
    await Promise.all([...faults, ...Array.from({ length: CONNECTIONS }, (_, index) => connection(index))]);
    // The figures pass by a reminder that is not due, and a run that waits for its sender.
    await until(() => awaited.size === 0 && reminders.every((name) => answered.has(name)), 100);
    await until(() => engine.stats().then(({ queued, running }) => queued + running === 0), 1000);
    await workers.stop();
    const { ended, crashes, failedStarts, staffCutOff } = workers.seen;
    if (crashes.length > 0) throw new Error(`A bot ended by itself:\n${crashes[0]}`);

    const { posts, edits, overLimit } = telegram.seen;
    const { prompts, broken, told, remindAt } = model.seen;
    const linesOf = (path: string) => readFileSync(path, 'utf8').split('\n').slice(0, -1);
    const toolEvents = [...linesOf(toolLog).map((line): ToolEvent => JSON.parse(line)), ...told];
    const runs = await listRuns();
    const evidence = { updates, runs, posts, prompts, sendLog: linesOf(sendLog), toolEvents, remindAt, ended };
    const { violations, repeats, calls } = check(evidence);
    const skippedAs = (reason: string) => runs.filter(({ skipped }) => skipped === reason).length;
    const each = (title: string, found: Record<string, number>) =>
      Object.fromEntries(Object.entries(found).map(([cause, count]) => [`${title} a ${cause}`, count]));
    const ofKind = (wanted: Update['kind']) => updates.filter(({ kind }) => kind === wanted);
    const arrived = (names: string[]) => names.filter((name) => answered.has(name)).length;
    const questions = new Map(
      posts.filter(({ text }) => text.startsWith('query-')).map((post) => [idIn(post.text), post]),
    );
    const withButtons = ofKind('ask').filter(({ id }) => questions.get(id)?.button);
    const clicks = ofKind('click').length + ofKind('choice').length;
    const counts: Record<string, number> = {
      messages: size - clicks,
      clicks,
      'further messages that faults brought': updates.length - traffic.length,
      'streamed answers': updates.filter(asksModel).length,
      chats: new Set(updates.map(({ chat }) => chat)).size,
      workers: database.workers,
      runs: runs.length,
      answered: arrived(traffic.filter((update) => !isStaffs(update)).map(textOf)),
      'stored in a pause': skippedAs('paused'),
      steered: skippedAs('steered'),
      'questions answered by a message': skippedAs('answered'),
      'questions answered by a click': arrived(ofKind('choice').map(textOf)),
      'questions that expired': arrived(ofKind('poll').map(textOf)),
      'questions that expired before they were posted': ofKind('poll').length - arrived(ofKind('poll').map(queryOf)),
      'answered questions that kept their buttons': withButtons.length,
      'answered after a pause': arrived([...skippedInPause]),
      takeovers: ofKind('handover').length,
      "staff's messages": arrived(ofKind('say').map(textOf)),
      reminders: arrived(reminders),
      'tool calls': toolEvents.filter(({ event }) => event === 'started').length,
      payments: ofKind('pay').length,
      ...each('payments cut off by', calls.cutOff),
      'payments cut off before their first line': calls.neverBegun,
      ...each('repeatable calls made again after', calls.repeated),
      'sends in tools': arrived(ofKind('order').flatMap((update) => postsOf(update).slice(0, -1))),
      posts: posts.length,
      edits,
      '429s for the overall rate': overLimit.overall,
      "429s for a chat's rate": overLimit.chat,
      SIGKILLs: made.kill,
      'graceful stops': made.stop,
      'timeouts of all runs under way': made.timeout,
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
      ...each('replies repeated after', repeats),
      seconds: Math.round((performance.now() - started) / 1000),
    };
    const early = updates.filter((update) => update.answeredLate && !skippedInPause.has(textOf(update)));
    violations['answered in a pause'].push(...early.map(textOf));
    const suspects = Object.values(violations).flatMap((found) =>
      found.slice(0, 3).map((one) => Number(one) || idIn(`${one}`)),
    );
    const details = [];
    for (const id of new Set(suspects)) details.push(await explain(id, evidence, engine, linesOf(errorLog)));
    if (details.length > 0) details.push(faultLog.join('\n'));
    const stalls = givenUp ? [`at ${dealtWith()} answers, awaiting ${[...awaited].slice(0, 5).join()}`] : [];
    return { counts, violations: { ...violations, stalls }, details: details.join('\n\n') };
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
