import { randomUUID } from 'node:crypto';
import type { RunRequest, StoredFile } from '../../core/host.js';
import { isId } from '../../core/ids.js';
import { directThreadOf } from '../../core/run.js';
import { expireApprovals } from './approvals.js';
import { lock, query, type Statements } from './driver.js';
import { lookupKey, threadKey } from './encoding.js';
import { type JournalEntry, readJournal } from './journal.js';
import { changeLanes, type Lanes, placesTaken, type QueueRow, type QueueState, type Shared } from './lanes.js';
import { markBeforeRetry } from './messages.js';
import { quotedIn, senderOf, tagOfKey, toColumn } from './people.js';
import { STAFF } from './ranks.js';
import { type RunRecord, type RunRow, requestOf, SELECT_QUEUED, toRunRecord } from './runs.js';
import { addToTallies } from './stats.js';
import { TURNS_LOCK } from './turns.js';

export interface NewRun {
  id: string;
  /** Runs that share a lane start in order, `maxRuns` at a time. */
  lane: string;
  maxRuns: number;
  request: RunRequest;
  createdAt: number;
  /** They are stored with it, and deleted with it. */
  files?: StoredFile[];
}

/** `most` is how many its chat may have. It is not stored once the run `parentId` has been erased. */
type ScheduledRun = NewRun & { dueAt: number; most: number; parentId?: string };
export type WaitingRun = { id: string; at: number; request: RunRequest };
type RunColumns = ReturnType<typeof toRunColumns>;

const RELEASE_BATCH = 500;

export const FAILED_RUN = 'SELECT * FROM $schema.runs WHERE id = $1 AND failed = 1';
const INSERT_RUN = `INSERT INTO $schema.runs (id, agent, lane, max_runs, chat, sender, created_at, owners, quoted, request)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT (id) DO NOTHING RETURNING seq`;
/** With no state given, the run is ready if its lane has a free place and nobody is behind. */
const ENQUEUE = `INSERT INTO $schema.queue (seq, agent, adapter, lane, max_runs, chat, sender, thread, rank, ticket, due_at, state)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, coalesce($12, CASE WHEN CAST($5 AS float8) > ${placesTaken('$4')}
    AND NOT EXISTS (SELECT 1 FROM $schema.queue WHERE lane = $4 AND state = 'behind') THEN 'ready' ELSE 'behind' END))
  RETURNING state`;

/** A pause holds one back only once it has fallen due, which has made that time its `created_at`. */
const WAITING = `SELECT id, runs.agent, request, CASE WHEN state = 'paused' THEN created_at ELSE due_at END AS at
  FROM $schema.runs CROSS JOIN $schema.queue
  WHERE runs.chat = $1 AND queue.seq = runs.seq AND state IN ('scheduled', 'paused') ORDER BY at, runs.seq`;

/** How runs enter their lanes, and come back to them. */
export function createQueue(shared: Shared) {
  const { read, write } = shared;

  return {
    /** False if a run with this id is already stored. */
    async add(run: NewRun): Promise<boolean> {
      // Outside the transaction: others may share it, and a value that is no JSON must not fail them.
      const columns = toRunColumns(run);
      return await changeLanes(shared, (lanes) => add(lanes, run, columns));
    },

    /** Stores a run that joins its lane only when it is due. Until then it counts for neither `busy` nor `cancelFrom`. */
    async schedule(run: ScheduledRun): Promise<'added' | 'known' | 'full'> {
      const outcome = await shared.transaction(schedule(run, toRunColumns(run)));
      if (outcome === 'added') shared.hooks.setAlarm(run.dueAt);
      return outcome;
    },

    /** The runs that wait in a chat for their time, or for a pause to end. The soonest come first. */
    async scheduledIn(address: string): Promise<WaitingRun[]> {
      const rows = await read<RunRow & { at: number }>(WAITING, [lookupKey(address)]);
      return rows.map((row) => ({ id: row.id, at: row.at, request: requestOf(row) }));
    },

    /** Queues a failed run again, with fresh attempts, if `allows` does. False for any other. */
    retry: (id: string, allows?: (journal: JournalEntry[]) => boolean): Promise<boolean> =>
      changeLanes(shared, function* (lanes) {
        const [run] = yield* lanes.lockSelected<RunRow>(FAILED_RUN, id);
        if (!run || allows?.(yield* readJournal(run.seq)) === false || !(yield* requeue(lanes, [run]))) return false;
        yield* markBeforeRetry(run.seq);
        return true;
      }),

    /** Lets the runs that are due go on, and returns when the next one is. */
    async release(now: number): Promise<number | undefined> {
      // Most sweeps find none, and should not wait for a commit.
      const next = await nextDue(shared);
      if (next === undefined || next > now) return next;
      await changeLanes(shared, (lanes) => release(lanes, now));
      return nextDue(shared);
    },

    /** Makes each retry due at `now` whose last attempt began after a time. */
    async hastenRetries(now: number, begunAfter: number): Promise<void> {
      const late = `SELECT seq FROM $schema.queue
        WHERE due_at > $1 AND state = 'retrying' AND coalesce(started_at, 0) > $2 FOR UPDATE SKIP LOCKED`;
      await write(`UPDATE $schema.queue SET due_at = $1 WHERE seq IN (${late})`, [now, begunAfter]);
    },

    /**
     * The later runs that wait behind this one in its lane, oldest first. With `from`, only those that have not begun, and
     * have the lookup keys of its sender and chat.
     */
    async laterRuns(own: { seq: number; lane: string }, limit: number, from?: RunRequest): Promise<RunRecord[]> {
      const keys = from ? [lookupKey(from.input.message.author.id), lookupKey(from.address)] : [];
      const sql = `${SELECT_QUEUED} AND queue.lane = $1 AND state = 'behind' AND queue.seq > $2
        ${from ? 'AND queue.sender = $4 AND queue.chat = $5 AND timeline IS NULL' : ''} ORDER BY queue.seq LIMIT $3`;
      return (await read<RunRow>(sql, [own.lane, own.seq, limit, ...keys])).map(toRunRecord);
    },

    /** Whether one of these agents has a queued or running run. */
    async busy(agents: string[]): Promise<boolean> {
      const sql = `SELECT 1 FROM $given(agent text), $schema.queue
        WHERE queue.agent = given.agent AND state NOT IN ('scheduled', 'waiting', 'paused') LIMIT 1`;
      const given = agents.map((agent) => ({ agent }));
      return (await read(sql, given)).length > 0;
    },
  };
}

export async function nextDue({ read }: Shared): Promise<number | undefined> {
  const sql = 'SELECT due_at FROM $schema.queue WHERE due_at IS NOT NULL ORDER BY due_at LIMIT 1';
  return (await read<{ due_at: number }>(sql))[0]?.due_at;
}

export function toRunColumns({ request }: Pick<NewRun, 'request'>) {
  const { adapter, message } = request.input;
  const { authorId } = senderOf(request);
  const sender = lookupKey(message.author.id);
  const quotes = [message.replyTo, message.forwarded];
  return {
    json: JSON.stringify(request),
    chat: lookupKey(request.address),
    sender,
    // A trigger's author is a placeholder.
    owners:
      isId(authorId) || !request.triggered
        ? tagOfKey(authorId === message.author.id ? sender : lookupKey(authorId), adapter)
        : null,
    quoted: quotes.some(Boolean) ? toColumn(quotedIn(JSON.stringify(quotes), adapter)) : null,
  };
}

/** Returns the run's row for the queue, unless its id is known. */
function* insertRun(run: NewRun, { json, chat, sender, owners, quoted }: RunColumns) {
  const { id, lane, maxRuns, request, createdAt, files = [] } = run;
  const values = [id, request.agent, lane, maxRuns, chat, sender, createdAt, owners, quoted, json];
  const [added] = yield* query<{ seq: number }>(INSERT_RUN, ...values);
  if (!added) return undefined;
  for (const { ref, data } of files)
    yield* query('INSERT INTO $schema.files VALUES ($1, $2, $3)', added.seq, ref, data);
  return toQueued({ seq: added.seq, lane, max_runs: maxRuns, chat, sender }, request);
}

/** The request of a failed run may be damaged. */
export function toQueued(
  run: Pick<RunRow, 'seq' | 'lane' | 'max_runs' | 'chat' | 'sender'>,
  { agent, input, say }: RunRequest,
) {
  const { seq, lane, max_runs, chat, sender } = run;
  const thread = threadKey(typeof input?.threadId === 'string' ? directThreadOf(input) : undefined);
  const adapter = isId(input?.adapter) ? input.adapter : 'unknown';
  return {
    seq,
    agent,
    adapter,
    lane,
    max_runs,
    chat,
    sender,
    thread,
    ticket: randomUUID(),
    rank: say ? STAFF : null,
  };
}

function enqueue(run: ReturnType<typeof toQueued>, state?: QueueState, dueAt?: number): Statements<QueueRow[]> {
  const { seq, agent, adapter, lane, max_runs, chat, sender, thread, rank, ticket } = run;
  return query(ENQUEUE, seq, agent, adapter, lane, max_runs, chat, sender, thread, rank, ticket, dueAt, state);
}

function* add(lanes: Lanes, run: NewRun, columns: RunColumns): Statements<boolean> {
  yield* lock([run.lane]);
  const queued = yield* insertRun(run, columns);
  if (!queued) return false;
  yield* lanes.alignRanks(queued.agent);
  const ranked = Object.assign(queued, { rank: queued.rank ?? lanes.ranks.next(queued) });
  const [row] = yield* enqueue(ranked);
  if (row?.state === 'ready') {
    if (ranked.rank !== STAFF) lanes.ranks.take(ranked, ranked.rank);
    yield* lanes.offer([ranked]);
  }
  return true;
}

function* schedule(run: ScheduledRun, columns: RunColumns): Statements<'added' | 'known' | 'full'> {
  const { id, parentId, most, dueAt } = run;
  // An erasure holds the second lock. It would not see a run that is stored while it deletes the parent.
  yield* lock([`scheduled:${columns.chat}`, ...(parentId ? [TURNS_LOCK] : [])]);
  if ((yield* query('SELECT 1 FROM $schema.runs WHERE id = $1', id)).length > 0) return 'known';
  const parent = 'SELECT 1 FROM $schema.runs WHERE id = $1 AND request IS NOT NULL FOR KEY SHARE';
  if (parentId && (yield* query(parent, parentId)).length === 0) return 'known';
  const others = "SELECT 1 FROM $schema.queue WHERE chat = $1 AND state = 'scheduled'";
  if ((yield* query(others, columns.chat)).length >= most) return 'full';
  const queued = yield* insertRun(run, columns);
  if (queued) yield* enqueue(queued, 'scheduled', dueAt);
  return queued ? 'added' : 'known';
}

/** Queues runs again that have failed or were skipped, with fresh attempts. Their lanes are locked. Returns how many. */
export function* requeue(lanes: Lanes, runs: RunRow[]): Statements<number> {
  const revive = `UPDATE $schema.runs SET failed = 0, skipped = NULL, finished_at = NULL, attempts = 0
    WHERE seq = $1 AND request IS NOT NULL RETURNING seq`;
  const uncounted = [];
  for (const run of runs) {
    // It may be pruned or erased at this moment.
    if ((yield* query(revive, run.seq)).length === 0) continue;
    yield* enqueue(toQueued(run, requestOf(run)), 'behind');
    yield* lanes.comeBack(run);
    uncounted.push({ at: run.finished_at as number, [run.failed ? 'failed' : 'skipped']: -1 });
  }
  yield* addToTallies(uncounted);
  return uncounted.length;
}

function* release(lanes: Lanes, now: number): Statements<void> {
  const sql = `SELECT * FROM $schema.queue WHERE due_at <= $1 ORDER BY due_at, seq LIMIT ${RELEASE_BATCH}`;
  const due = yield* lanes.lockSelected(sql, now);
  yield* lanes.makeReady(due.filter(({ state }) => state === 'retrying'));
  for (const run of due) {
    if (run.state === 'scheduled') yield* fallDue(run);
    if (run.state === 'waiting') yield* expireApprovals(run.seq, now);
    if (run.state === 'waiting' || run.state === 'paused') yield* lanes.comeBack(run);
  }
  yield* lanes.fill(due.filter(({ state }) => state === 'scheduled'));
}

/** A scheduled run that is due is as good as new, and so goes to the back of its lane. */
function* fallDue({ seq, due_at }: QueueRow): Statements<void> {
  const renew = 'UPDATE $schema.runs SET seq = $nextSeq, created_at = $2 WHERE seq = $1 RETURNING seq';
  const [renewed] = yield* query<{ seq: number }>(renew, seq, due_at);
  yield* query("UPDATE $schema.queue SET seq = $2, state = 'behind', due_at = NULL WHERE seq = $1", seq, renewed?.seq);
}
