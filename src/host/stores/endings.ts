import type { Json } from '../../core/messages.js';
import { type Job, lock, query, queryEach, type Statements } from './driver.js';
import { toJsonText } from './encoding.js';
import { findUnanswered, pauseLock } from './hand-back.js';
import { readTurnSoFar, writeTurnSoFar } from './journal.js';
import type { Lanes, QueueRow } from './lanes.js';
import { holds, readPause } from './pauses.js';
import { addPendingTurns, type PendingTurn } from './pending-turns.js';
import { requeue } from './queue.js';
import { RANK_COMING_BACK, STAFF } from './ranks.js';
import { addToTallies } from './stats.js';
import { addTurns, type NewTurn, type Rewrite, rewriteTurns, TURNS_LOCK, unlessQuoteErased } from './turns.js';

type Common = {
  now: number;
  attempts: number;
  error?: string;
  /** What was thrown. Only its text, `error`, is stored. */
  cause?: unknown;
  timeline?: Json;
  /** What it has said, if it has no turn of its own. */
  pendingTurn?: PendingTurn;
  /** Its chat's address, if a pause has kept it from being answered. */
  pausedIn?: string;
};
/** A `rewrite` is made before the `turn` is added. */
type Final = Common & { status: 'done' | 'failed'; turn?: NewTurn; rewrite?: Rewrite; skipped?: string };
/**
 * A `turnSoFar` that is not blank is added to the conversation if the run is cancelled before it goes on.
 * With `interruptions` the run is given back as it was claimed, and keeps that count.
 */
type Unfinished = Common & {
  dueAt: number;
  turnSoFar?: NewTurn;
} & (
    | { status: 'queued'; inOutage?: boolean; interruptions?: number }
    | { status: 'waiting'; approvalIds: string[] }
    | { status: 'paused'; pausedIn: string }
  );

/** How an attempt ended. A queued run keeps its place in its lane until `dueAt`; a waiting or paused one gives it up. */
export type Ending = Final | Unfinished;

type Held = { seq: number; lane: string; ticket: string; delivery: number; job?: Job };
export type Settlement = { claim: Held; ending: Ending };

/** A run that has left the queue, with what has to be cleaned up after it. */
export type Left = Pick<QueueRow, 'seq' | 'lane' | 'rank' | 'cancelled'> &
  Record<'created_at' | 'has_sent' | 'has_journal' | 'has_content' | 'has_next', number>;

const exists = (rows: string) => `CAST(EXISTS (SELECT 1 FROM $schema.${rows}) AS integer)`;
export const RETURNING_LEFT = `RETURNING queue.seq, lane, rank, cancelled,
  (SELECT created_at FROM $schema.runs WHERE runs.seq = queue.seq) AS created_at,
  ${exists('messages WHERE run = queue.seq AND shown IS NOT NULL')} AS has_sent,
  ${exists('messages WHERE run = queue.seq AND content IS NOT NULL')} AS has_content,
  ${exists('journal WHERE run = queue.seq')} AS has_journal,
  ${exists("queue AS next WHERE next.lane = queue.lane AND next.state = 'behind'")} AS has_next`;

const IS_HELD = `queue.seq = given.seq AND queue.ticket = given.ticket AND queue.delivery = given.delivery
  AND queue.state = 'running'`;
const LEAVE = `DELETE FROM $schema.queue USING $given(seq bigint, ticket text, delivery integer)
  WHERE ${IS_HELD} ${RETURNING_LEFT}`;
const STAY = `UPDATE $schema.queue SET state = given.state, rank = ${RANK_COMING_BACK}, due_at = given.due_at,
    claims = given.claims, in_outage = given.in_outage, in_pause = CASE WHEN given.state <> 'paused' THEN in_pause END
  FROM $given(seq bigint, ticket text, delivery integer, state text, due_at float8, claims integer, in_outage integer)
  WHERE ${IS_HELD} AND cancelled = 0 RETURNING queue.seq, agent, adapter, lane, sender, rank`;
const WRITE_ENDING = `UPDATE $schema.runs SET finished_at = given.finished_at, failed = given.failed, attempts = given.attempts,
    skipped = given.skipped, error = given.error, timeline = coalesce(given.timeline, runs.timeline)
  FROM $given(seq bigint, finished_at float8, failed integer, attempts integer, skipped text, error text, timeline text)
  WHERE runs.seq = given.seq`;

/** What becomes of any ending once the run is cancelled. */
export function asCancelled(ending: Common & { turn?: NewTurn; turnSoFar?: NewTurn }, stored?: NewTurn): Final {
  const { now, attempts, timeline, pendingTurn, turnSoFar = stored, turn = turnSoFar } = ending;
  return {
    status: 'done',
    skipped: 'cancelled',
    now,
    attempts,
    turn: turn?.isBlank ? undefined : turn,
    pendingTurn,
    timeline,
  };
}

/** Stores the endings that have gathered by the time that the transaction begins. Says of each whether its claim held. */
export function* endAttempts(lanes: Lanes, take: () => Settlement[]): Statements<boolean[]> {
  const all = take();
  if (all.some(({ ending }) => 'rewrite' in ending && ending.rewrite)) yield* lock([TURNS_LOCK]);
  yield* lock(all.flatMap(({ ending }) => (ending.pausedIn ? pauseLock(ending.pausedIn) : [])));
  yield* lock(all.map(({ claim }) => claim.lane));

  const settled = new Set<Settlement>();
  const leaving = new Map<string, Settlement>();
  for (const settlement of all) {
    const { claim, ending } = settlement;
    if ('dueAt' in ending && (yield* stay(lanes, claim, ending))) settled.add(settlement);
    else leaving.set(`${claim.ticket}:${claim.delivery}`, settlement);
  }
  const held = [...leaving.values()].map(({ claim: { seq, ticket, delivery } }) => ({ seq, ticket, delivery }));
  const finished: Finished[] = [];
  for (const run of yield* queryEach<Left & Held>(`${LEAVE}, queue.ticket, queue.delivery`, held)) {
    const settlement = leaving.get(`${run.ticket}:${run.delivery}`) as Settlement;
    const { ending } = settlement;
    settled.add(settlement);
    const stored = run.cancelled || (ending.pausedIn && run.has_journal) ? yield* readTurnSoFar(run.seq) : undefined;
    // The pass that skips a run knows only its message, and not how far an earlier attempt had got.
    const final = (stored && !stored.isBlank ? { ...ending, turn: stored } : ending) as Final;
    finished.push({ run, ending: run.cancelled ? asCancelled(ending, stored) : final });
  }
  yield* finish(lanes, finished);
  for (const { run, ending } of finished) {
    // The pause has ended before this run could, and so has not found it.
    if (!ending.pausedIn || (yield* readPause(ending.pausedIn))) continue;
    const own = (yield* findUnanswered(ending.pausedIn)).filter(({ seq }) => seq === run.seq);
    yield* requeue(lanes, own);
  }
  // After all that can wait for a lock, since these jobs get no heartbeat from here on.
  yield (tx) => tx.finish?.(all.flatMap(({ claim }) => claim.job ?? []));
  return all.map((settlement) => settled.has(settlement));
}

/** Leaves a run in the queue, for a retry, an approval or a pause. False if it was cancelled, or its claim is lost. */
function* stay(lanes: Lanes, { seq, ticket, delivery }: Held, ending: Unfinished): Statements<boolean> {
  const pause = ending.status === 'paused' ? yield* readPause(ending.pausedIn) : undefined;
  const waits =
    ending.status === 'queued'
      ? { state: 'retrying', claims: ending.interruptions ?? 0, in_outage: Number(ending.inOutage === true) }
      : { state: ending.status, claims: 0, in_outage: 0 };
  const due_at = pause?.until ?? ending.dueAt;
  const [run] = yield* queryEach<QueueRow>(STAY, [{ seq, ticket, delivery, due_at, ...waits }]);
  if (!run) return false;
  yield* queryEach(WRITE_ENDING, [toEndingRow(seq, ending)]);
  const turnSoFar = yield* unlessQuoteErased(seq, ending.turnSoFar);
  if (turnSoFar) yield* writeTurnSoFar(seq, turnSoFar);

  if (ending.status === 'queued') {
    if (ending.dueAt <= ending.now) yield* lanes.makeReady([run]);
    return true;
  }
  if (ending.status === 'paused') {
    yield* holds(pause, ending.now) ? lanes.fill([run]) : lanes.comeBack(run);
    return true;
  }
  const decided = yield* query<{ id: string }>(
    'SELECT id FROM $schema.approvals WHERE run = $1 AND decision IS NOT NULL',
    seq,
  );
  yield* decided.some(({ id }) => ending.approvalIds.includes(id)) ? lanes.comeBack(run) : lanes.fill([run]);
  return true;
}

export type Finished = { run: Left; ending: Final };

/** Stores how runs ended that have left the queue, and lets their lanes go on. */
export function* finish(lanes: Lanes, all: Finished[]): Statements<void> {
  const rows = all.map(({ run, ending }) => toEndingRow(run.seq, ending));
  yield* queryEach(WRITE_ENDING, rows);

  // A run that has failed or was paused keeps its record, since it may be replayed.
  const keepsRecord = ({ status, pausedIn }: Final) => status === 'failed' || pausedIn !== undefined;
  yield* forgetRecords(all.flatMap(({ run, ending }) => (keepsRecord(ending) ? [] : run)));

  for (const { ending } of all) if (ending.rewrite) yield* rewriteTurns(ending.rewrite);
  const turns: NewTurn[] = [];
  for (const { run, ending } of all) {
    const turn = yield* unlessQuoteErased(run.seq, ending.turn);
    if (turn) turns.push(turn);
    if (turn && ending.status === 'failed') yield* writeTurnSoFar(run.seq, turn);
  }
  yield* addTurns(turns);
  yield* addPendingTurns(all.flatMap(({ ending }) => ending.pendingTurn ?? []));
  yield* lanes.fill(all.flatMap(({ run }) => (run.has_next ? run : [])));
  // Late, since every ending waits for this row.
  yield* addToTallies(all.map(toTally));
}

/** Deletes what only a replay needs. */
export function* forgetRecords(runs: Pick<Left, 'seq' | 'has_journal' | 'has_content'>[]): Statements<void> {
  const withJournal = runs.filter((run) => run.has_journal);
  yield* queryEach('DELETE FROM $schema.journal USING $given(seq bigint) WHERE run = given.seq', withJournal);
  const withContent = runs.filter((run) => run.has_content);
  yield* queryEach(
    'UPDATE $schema.messages SET content = NULL FROM $given(seq bigint) WHERE run = given.seq',
    withContent,
  );
}

function toEndingRow(seq: number, ending: Ending) {
  const isFinal = !('dueAt' in ending);
  return {
    seq,
    finished_at: isFinal ? ending.now : null,
    failed: Number(ending.status === 'failed'),
    attempts: ending.attempts,
    skipped: toJsonText(isFinal ? ending.skipped : undefined),
    error: toJsonText(ending.error),
    timeline: toJsonText(ending.timeline),
  };
}

/** A run that sent nothing counts as skipped, and staff's words count only if they fail. */
function toTally({ run, ending: { status, skipped, now: at } }: Finished) {
  if (status === 'failed') return { at, failed: 1 };
  if (run.rank === STAFF) return { at };
  return skipped === undefined && run.has_sent
    ? { at, answered: 1, total_ms: at - run.created_at }
    : { at, skipped: 1 };
}
