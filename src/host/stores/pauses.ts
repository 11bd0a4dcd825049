import { withdrawForPause } from './approvals.js';
import { lock, query, queryEach, type Statements } from './driver.js';
import { fromJsonText, lookupKey } from './encoding.js';
import { findUnanswered, handBack, isAnswerOfStaff, pauseLock } from './hand-back.js';
import { recordOnce } from './journal.js';
import { changeLanes, type Lanes, type QueueRow, type Shared } from './lanes.js';
import { type Person, tagOf } from './people.js';
import { STAFF } from './ranks.js';
import { type RunRow, requestOf } from './runs.js';

export interface Pause {
  address: string;
  since: number;
  until: number;
  /** How long it lasts from each message of staff. */
  forMs: number;
  reason?: string;
  /** The run that handed the chat over. */
  runId?: string;
  /** With whom it is erased. */
  person?: Person;
}

type Asked = Pick<Pause, 'address' | 'reason' | 'runId' | 'person'> & { forMs?: number };
type Row = { data: string };
type Unfinished = QueueRow &
  RunRow & { in_pause: string | null } & Record<'has_asked' | 'needs_approval' | 'needs_answer', number>;

const DAY_MS = 24 * 60 * 60 * 1000;
const hasApproval = (which: string) =>
  `CAST(EXISTS (SELECT 1 FROM $schema.approvals WHERE run = queue.seq ${which}) AS integer)`;
/** What the bot has yet to do in a chat. */
const UNFINISHED = `SELECT queue.*, id, created_at, request,
    ${hasApproval('AND asked_in IS NULL')} AS has_asked,
    ${hasApproval('AND asked_in IS NULL AND decision IS NULL')} AS needs_approval,
    ${hasApproval('AND asked_in IS NOT NULL AND decision IS NULL')} AS needs_answer
  FROM $schema.runs CROSS JOIN $schema.queue
  WHERE runs.chat = $1 AND queue.seq = runs.seq AND state <> 'scheduled' AND coalesce(rank, 0) <> ${STAFF}`;
const OF_CHAT = 'SELECT data FROM $schema.pauses WHERE chat = $1';

export const holds = (pause: Pause | null | undefined, now: number): pause is Pause => (pause?.until ?? now) > now;

/** A damaged one is left out. */
const toPauses = (rows: Row[]) => rows.flatMap(({ data }) => fromJsonText<Pause | null>(data) ?? []);
const pauseAt = (address: string, rows: Row[]) => toPauses(rows).find((pause) => pause.address === address);

export function createPauses(shared: Shared) {
  const { read, write } = shared;
  const soonest = async () =>
    (await read<{ at: number | null }>('SELECT min(ends_at) AS at FROM $schema.pauses'))[0]?.at ?? undefined;

  return {
    /**
     * Pauses a chat, and silences its runs. A pause that holds keeps its beginning, and whatever is not given anew.
     * A run hands over only once, and not after it is gone.
     */
    async pause(asked: Asked, now: number): Promise<void> {
      const silenced = await changeLanes(shared, (lanes) => pause(lanes, asked, now));
      shared.hooks.halt(silenced, 'paused');
      // Another process may have stored and claimed a run meanwhile, which that transaction could not see.
      if (shared.jobs)
        shared.hooks.halt(await changeLanes(shared, (lanes) => silenceNew(lanes, asked.address, now)), 'paused');
    },

    /** It may have run out. */
    pauseOf: async (address: string) => pauseAt(address, await read<Row>(OF_CHAT, [lookupKey(address)])),

    /** Starts the time of a pause again, if the chat has one. */
    extendPause: (address: string, now: number): Promise<void> => shared.transaction(extend(address, now)),

    async resume(address: string): Promise<void> {
      await changeLanes(shared, (lanes) => endIfDue(lanes, address, Infinity));
    },

    /** Those that hold, the longest first. */
    async pauses(now: number): Promise<Pause[]> {
      const all = toPauses(await read('SELECT data FROM $schema.pauses'));
      return all.filter((pause) => holds(pause, now)).sort((a, b) => a.since - b.since);
    },

    /** Ends the pauses that have run out. Returns a run of each in which staff left someone waiting, and when the next one will. */
    async endPauses(now: number): Promise<{ neglected: string[]; next?: number }> {
      // Most sweeps find none, and should not wait for a commit.
      const [neglected, next] = [[] as string[], await soonest()];
      if (next === undefined || next > now) return { neglected, next };
      for (const { address } of toPauses(await read('SELECT data FROM $schema.pauses WHERE ends_at <= $1', [now]))) {
        const runId = await changeLanes(shared, (lanes) => endIfDue(lanes, address, now));
        if (runId) neglected.push(runId);
      }
      // Only damaged ones are left.
      await write('DELETE FROM $schema.pauses WHERE ends_at <= $1', [now]);
      return { neglected, next: await soonest() };
    },
  };
}

/** It may have run out. */
export function* readPause(address: string): Statements<Pause | undefined> {
  return pauseAt(address, yield* query<Row>(OF_CHAT, lookupKey(address)));
}

function* writePause(pause: Pause): Statements<void> {
  const sql = `INSERT INTO $schema.pauses VALUES ($1, $2, $3, $4)
    ON CONFLICT (chat) DO UPDATE SET ends_at = excluded.ends_at, owners = excluded.owners, data = excluded.data`;
  yield* query(sql, lookupKey(pause.address), pause.until, pause.person && tagOf(pause.person), JSON.stringify(pause));
}

function* lockRuns(lanes: Lanes, address: string): Statements<Unfinished[]> {
  const runs = yield* lanes.lockSelected<Unfinished>(UNFINISHED, lookupKey(address));
  return runs.filter((run) => requestOf(run).address === address);
}

/** Returns the ids of the runs that it silences. */
function* pause(lanes: Lanes, asked: Asked, now: number): Statements<string[]> {
  const { address, reason, runId, person } = asked;
  yield* endIfDue(lanes, address, now);
  const runs = yield* lockRuns(lanes, address);
  if (runId && !(yield* recordOnce(runId, { kind: 'handed-over', position: '', value: true }))) return [];
  const old = yield* readPause(address);
  const forMs = asked.forMs ?? old?.forMs ?? DAY_MS;
  const kept = { since: old?.since ?? now, reason: reason?.trim() || old?.reason, person: person ?? old?.person };
  yield* writePause({ address, until: now + forMs, forMs, runId: runId ?? old?.runId, ...kept });
  if (old) return [];

  const mayGoOn = (run: Unfinished) =>
    run.in_pause !== 'silent' &&
    (run.id === runId || run.needs_approval || (run.has_asked && run.started_at === null && !run.needs_answer));
  yield* mark(runs.filter(mayGoOn), 'goes on');
  return yield* silence(
    lanes,
    runs.filter((run) => !mayGoOn(run)),
    now,
  );
}

function* silenceNew(lanes: Lanes, address: string, now: number): Statements<string[]> {
  yield* lock([pauseLock(address)]);
  const runs = (yield* readPause(address)) ? yield* lockRuns(lanes, address) : [];
  return yield* silence(
    lanes,
    runs.filter(({ in_pause }) => in_pause === null),
    now,
  );
}

/** One that waits for a retry goes at once, since its chat's later messages wait for it. So does one that waits for an answer. */
function* silence(lanes: Lanes, all: Unfinished[], now: number): Statements<string[]> {
  const runs = all.filter(({ state }) => state !== 'paused');
  yield* mark(runs, 'silent');
  yield* lanes.makeReady(runs.filter(({ state }) => state === 'retrying'));
  for (const run of runs.filter(({ needs_answer }) => needs_answer)) {
    yield* withdrawForPause(run.seq, now);
    if (run.state === 'waiting') yield* lanes.comeBack(run);
  }
  return runs.map(({ id }) => id);
}

function mark(runs: Unfinished[], in_pause: 'silent' | 'goes on'): Statements<unknown> {
  const sql = `UPDATE $schema.queue SET in_pause = given.in_pause FROM $given(seq bigint, in_pause text)
    WHERE queue.seq = given.seq`;
  const given = runs.map(({ seq }) => ({ seq, in_pause }));
  return queryEach(sql, given);
}

function* extend(address: string, now: number): Statements<void> {
  yield* lock([pauseLock(address)]);
  const old = yield* readPause(address);
  if (holds(old, now)) yield* writePause({ ...old, until: now + old.forMs });
}

/** Locks a chat's pause, and ends it if it has run out. Returns a run whose person is still waiting for staff. */
function* endIfDue(lanes: Lanes, address: string, now: number): Statements<string | undefined> {
  const chat = lookupKey(address);
  yield* lock([pauseLock(address)]);
  const old = yield* readPause(address);
  if (!old || old.until > now) return undefined;

  const involved = [...(yield* findUnanswered(address)), ...(yield* query<Unfinished>(UNFINISHED, chat))];
  const locked = new Set(involved.map(({ lane }) => lane));
  yield* lock([...locked]);
  // Again, since the person may have written meanwhile.
  const unanswered = (yield* findUnanswered(address)).filter(({ lane }) => locked.has(lane));
  const runs = yield* lockRuns(lanes, address);
  yield* query('DELETE FROM $schema.pauses WHERE chat = $1', chat);
  // These came in the pause, and staff may have answered them.
  const late = runs.filter((run) => run.in_pause === null && run.state !== 'running' && run.created_at < old.until);
  yield* silence(lanes, late, old.until);
  yield* handBack(lanes, address, runs, unanswered);

  const sinceHandOver =
    'SELECT * FROM $schema.runs WHERE chat = $1 AND seq >= (SELECT seq FROM $schema.runs WHERE id = $2)';
  const later = old.runId ? yield* query<RunRow>(sinceHandOver, chat, old.runId) : [];
  return unanswered[0]?.id ?? (later.length > 0 && !later.some(isAnswerOfStaff) ? old.runId : undefined);
}
