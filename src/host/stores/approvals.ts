import type { RunRequest } from '../../core/host.js';
import type { Json } from '../../core/messages.js';
import type { ApprovalOption } from '../../core/outgoing.js';
import { query, type Statements } from './driver.js';
import { fromJsonText, lookupKey, threadKey, toJsonText } from './encoding.js';
import { TURN_SO_FAR } from './journal.js';
import { changeLanes, type Lanes, type Shared } from './lanes.js';
import { tagOf } from './people.js';
import { type RunRow, requestOf } from './runs.js';
import type { NewTurn, TurnFilter } from './turns.js';

export interface Question {
  title?: string;
  body: string;
  options?: ApprovalOption[];
  /** The guarded tool, if it is one that waits. */
  tool?: string;
  /** Exactly what is to be run or sent. Never posted to a chat. */
  arguments?: Json;
}

export interface Decision {
  status: 'approved' | 'denied' | 'expired';
  option?: string;
  /** Set if it expired early, because its run was cancelled. */
  withdrawn?: true;
  at: number;
  /** The approver who clicked, if it was decided in a chat. */
  by?: { id: string; name?: string };
  /** @internal For a question to the sender: the run whose message answered it, or that a pause withdrew it. */
  runId?: string;
  /** @internal */
  paused?: true;
}

export interface ApprovalRecord {
  id: string;
  runId: string;
  askedAt: number;
  expiresAt: number;
  agent: string;
  channel: string;
  /** The run's source chat. */
  address: string;
  /** Whose message started the run. */
  author: { id: string; name?: string };
  question: Question;
  /** Whether its notice went to the source chat. */
  askedInSource: boolean;
  /** It is for the author to answer, and is none of the owner's approvals. */
  isQuestion?: true;
  decision?: Decision;
}

/** An undecided approval, with the run that waits for it. */
export type Waiting = { approval: ApprovalRecord; request: RunRequest; turnSoFar?: NewTurn };
export type ApprovalRow = Record<'id' | 'run_id' | 'data', string> &
  Record<'expires_at' | 'decided_at', number> & { decision: string | null };

export const APPROVAL_COLUMNS = `approvals.id, expires_at, decided_at, decision, approvals.data,
  (SELECT id FROM $schema.runs WHERE runs.seq = approvals.run) AS run_id`;
const SELECT = `SELECT ${APPROVAL_COLUMNS} FROM $schema.approvals`;
/** No join, for which Postgres would read all the queue. */
const PENDING = `$schema.approvals INDEXED BY approvals_by_expiry
  WHERE decision IS NULL AND asked_in IS NULL AND expires_at > $1
    AND (SELECT cancelled FROM $schema.queue WHERE queue.seq = run) = 0`;
const DECIDE = 'UPDATE $schema.approvals SET decision = $2, decided_at = $3 WHERE decision IS NULL';

export function createApprovals(shared: Shared) {
  const { read } = shared;
  const select = async (sql: string, values: unknown[]) => (await read<ApprovalRow>(sql, values)).map(toApprovalRecord);

  return {
    /** Does nothing if the id is already stored, or the run is gone. That of a cancelled run is withdrawn at once. */
    addApproval: (approval: ApprovalRecord): Promise<void> => changeLanes(shared, (lanes) => add(lanes, approval)),

    getApproval: async (id: string): Promise<ApprovalRecord | undefined> =>
      (await select(`${SELECT} WHERE id = $1`, [id]))[0],

    approvalsOf: (run: { seq: number }) => select(`${SELECT} WHERE run = $1`, [run.seq]),

    /**
     * Stores the first decision, and queues the run if it waits. False for a later one or a finished run.
     * `adapter` is the one that the approver is on.
     */
    decide: (id: string, decision: Decision, adapter?: string): Promise<boolean> =>
      changeLanes(shared, (lanes) => decide(lanes, id, decision, adapter)),

    /** The newest `limit` of what the runs of a lane wait for, oldest first. Questions are left out. */
    async waitingIn(lane: string, limit: number, thread?: TurnFilter['thread']): Promise<Waiting[]> {
      const sql = `SELECT ${APPROVAL_COLUMNS}, queue.agent, request,
          (SELECT value FROM $schema.journal WHERE journal.run = queue.seq AND kind = '${TURN_SO_FAR}') AS turn
        FROM $schema.queue CROSS JOIN $schema.approvals CROSS JOIN $schema.runs
        WHERE queue.lane = $1 AND state = 'waiting' ${thread ? 'AND thread IN (0, $3)' : ''}
          AND approvals.run = queue.seq AND runs.seq = queue.seq AND decision IS NULL AND asked_in IS NULL
        ORDER BY queue.seq DESC LIMIT $2`;
      const values = thread ? [lane, limit, threadKey(thread.id)] : [lane, limit];
      return (await read<ApprovalRow & RunRow & { turn: string | null }>(sql, values)).reverse().map((row) => ({
        approval: toApprovalRecord(row),
        request: requestOf(row),
        turnSoFar: fromJsonText(row.turn),
      }));
    },

    /** The undecided ones of unfinished runs that are not cancelled, unless they have run out. The soonest to expire come first. */
    pendingApprovals: (now: number, offset: number, limit: number): Promise<ApprovalRecord[]> =>
      select(`SELECT ${APPROVAL_COLUMNS} FROM ${PENDING} ORDER BY expires_at, seq LIMIT $2 OFFSET $3`, [
        now,
        limit,
        offset,
      ]),

    /** How many of those there are. It stops counting at `most`. */
    async countPending(now: number, most: number): Promise<number> {
      const sql = `SELECT count(*) AS count FROM (SELECT 1 FROM ${PENDING} ORDER BY expires_at LIMIT $2) AS counted`;
      return (await read<{ count: number }>(sql, [now, most]))[0]?.count ?? 0;
    },

    /** Newest decision first, after the approval with the id `after`. */
    decidedApprovals(limit: number, after?: string): Promise<ApprovalRecord[]> {
      const older = after ? 'AND (decided_at, id) < (SELECT decided_at, id FROM $schema.approvals WHERE id = $2)' : '';
      const sql = `${SELECT} WHERE decided_at IS NOT NULL AND asked_in IS NULL ${older} ORDER BY decided_at DESC, id DESC LIMIT $1`;
      return select(sql, after ? [limit, after] : [limit]);
    },
  };
}

export function toApprovalRecord({ id, run_id, expires_at, decided_at, data, decision }: ApprovalRow): ApprovalRecord {
  const decided = decision === null ? undefined : { ...fromJsonText<Decision>(decision), at: decided_at };
  return { ...fromJsonText<ApprovalRecord>(data), id, runId: run_id, expiresAt: expires_at, decision: decided };
}

function* add(lanes: Lanes, { id, runId, expiresAt, ...data }: ApprovalRecord): Statements<void> {
  const sql = `SELECT runs.seq, runs.lane, coalesce(cancelled, 1 - failed) AS is_over
    FROM $schema.runs LEFT JOIN $schema.queue ON queue.seq = runs.seq WHERE id = $1 AND request IS NOT NULL`;
  const [run] = yield* lanes.lockSelected<{ seq: number; lane: string; is_over: number }>(sql, runId);
  if (!run) return;
  const insert =
    'INSERT INTO $schema.approvals (id, run, expires_at, data, asked_in) VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id) DO NOTHING';
  yield* query(insert, id, run.seq, expiresAt, toJsonText(data), data.isQuestion ? lookupKey(data.address) : null);
  if (run.is_over) yield* withdrawApprovals(run.seq, data.askedAt);
}

export function* decide(
  lanes: Lanes,
  id: string,
  { at, ...decision }: Decision,
  adapter?: string,
): Statements<boolean> {
  // Under the lock, a run that is about to wait either sees the decision, or is seen to be waiting.
  const itsRun =
    'SELECT * FROM $schema.queue WHERE seq = (SELECT run FROM $schema.approvals WHERE id = $1) AND cancelled = 0';
  const [run] = yield* lanes.lockSelected(itsRun, id);
  const sql = `UPDATE $schema.approvals SET decision = $2, decided_at = $3, decider = $4
    WHERE id = $1 AND decision IS NULL RETURNING id`;
  const decider = decision.by && tagOf({ adapter, authorId: decision.by.id });
  if (!run || (yield* query(sql, id, toJsonText(decision), at, decider)).length === 0) return false;
  if (run.state === 'waiting') yield* lanes.comeBack(run);
  return true;
}

export function withdrawApprovals(run: number, now: number): Statements<unknown> {
  return query(`${DECIDE} AND run = $1`, run, toJsonText({ status: 'expired', withdrawn: true }), now);
}

export function withdrawForPause(run: number, now: number): Statements<unknown> {
  const decision = toJsonText({ status: 'expired', withdrawn: true, paused: true });
  return query(`${DECIDE} AND run = $1 AND asked_in IS NOT NULL`, run, decision, now);
}

/** Stores that a waiting run's approvals have expired. Its attempt would too, but its agent may be gone. */
export function expireApprovals(run: number, now: number): Statements<unknown> {
  return query(`${DECIDE} AND run = $1 AND expires_at <= $3`, run, toJsonText({ status: 'expired' }), now);
}
