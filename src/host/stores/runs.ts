import { ValidationError } from '../../core/errors.js';
import type { RunRequest } from '../../core/host.js';
import type { Json } from '../../core/messages.js';
import { type Database, query, type Statements } from './driver.js';
import { fromJsonText, lookupKey } from './encoding.js';
import type { QueueState } from './lanes.js';

export const RUN_STATUSES = ['queued', 'running', 'waiting', 'done', 'failed'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export interface RunRecord {
  id: string;
  /** Its place among all runs. */
  seq: number;
  status: RunStatus;
  request: RunRequest;
  attempts: number;
  error?: string;
  /** Why a run that is done was not answered. */
  skipped?: string;
  createdAt: number;
  /** Only while it is scheduled, or waits for a pause to end. A scheduled run is created anew when it is due. */
  dueAt?: number;
  /** Only while it is running: when the attempt began. */
  startedAt?: number;
  finishedAt?: number;
}

export interface RunQuery {
  agent?: string;
  status?: RunStatus;
  /** The source chat. */
  address?: string;
  authorId?: string;
  /** Words that the sender's name and the message hold between them, in any case and script. */
  search?: string;
  /** Default `oldest`, or with `search` `newest`. */
  order?: 'oldest' | 'newest';
  /** Default 100. */
  limit?: number;
  /** The id of the previous page's last run. */
  after?: string;
}

export type RunRow = Record<'id' | 'agent' | 'lane', string> &
  Record<'seq' | 'max_runs' | 'created_at' | 'failed' | 'attempts', number> &
  Record<'chat' | 'sender' | 'finished_at' | 'due_at' | 'started_at', number | null> &
  Record<'skipped' | 'error' | 'request' | 'timeline', string | null> & { state: QueueState | null };

const COLUMNS = `runs.seq, id, runs.agent, created_at, finished_at, failed, attempts, skipped, error, request,
  state, due_at, started_at`;
/** Both end in a condition, to which more can be added. The first goes through the queue, and the second through the runs. */
export const SELECT_QUEUED = `SELECT ${COLUMNS} FROM $schema.queue CROSS JOIN $schema.runs WHERE runs.seq = queue.seq`;
const selectRuns = (
  index = '',
  more = '',
) => `SELECT ${COLUMNS}${more} FROM $schema.runs ${index && `INDEXED BY ${index}`}
  LEFT JOIN $schema.queue ON queue.seq = runs.seq WHERE request IS NOT NULL`;

const HAS_STATUS: Record<RunStatus, string> = {
  queued: "state NOT IN ('running', 'waiting')",
  running: "state = 'running'",
  waiting: "state = 'waiting'",
  done: 'finished_at IS NOT NULL AND failed = 0',
  failed: 'failed = 1',
};

/** Finds runs. No page costs more as finished runs pile up. */
export function createRuns({ read, transaction }: Database) {
  async function findRuns(query: RunQuery, from: number | undefined, limit: number): Promise<RunRecord[]> {
    const { agent, status, address, authorId, order } = query;
    const values: unknown[] = [];
    const is = (test: string, value: unknown) => (value === undefined ? [] : [`${test} $${values.push(value)}`]);
    const [select, seq] = sourceOf(query);
    const conditions = [
      select,
      ...(status ? [HAS_STATUS[status]] : []),
      ...is('runs.agent =', agent),
      ...is('runs.sender =', lookupKey(authorId) ?? undefined),
      ...is('runs.chat =', lookupKey(address) ?? undefined),
      ...is(`${seq} ${order === 'newest' ? '<' : '>'}`, from),
    ];
    const sql = `${conditions.join(' AND ')} ORDER BY ${seq} ${order === 'newest' ? 'DESC' : 'ASC'} LIMIT $${values.push(limit)}`;
    return (await read<RunRow>(sql, values)).map(toRunRecord);
  }

  async function seqOf(id: string): Promise<number> {
    const [run] = await read<{ seq: number }>('SELECT seq FROM $schema.runs WHERE id = $1', [id]);
    if (run) return run.seq;
    throw new ValidationError('runs.list: no run has the id in "after". If it was pruned, begin again without it.');
  }

  return {
    /** Goes on after the seq `from`, or else after the run `after`, which has to exist. */
    async listRuns(query: RunQuery & { limit: number; from?: number }): Promise<RunRecord[]> {
      const { after, limit, address, authorId } = query;
      let from = query.from ?? (after === undefined ? undefined : await seqOf(after));
      const matches = ({ request }: RunRecord) =>
        (address ?? request.address) === request.address &&
        (authorId === undefined || authorId === request.input?.message?.author?.id);
      const found: RunRecord[] = [];
      // Again only where two ids share a key.
      for (let wanted = limit; wanted > 0; wanted = limit - found.length) {
        const runs = await findRuns(query, from, wanted);
        for (const run of runs) if (matches(run)) found.push(run);
        if (runs.length < wanted) break;
        from = runs.at(-1)?.seq;
      }
      return found;
    },

    async getRun(id: string): Promise<(RunRecord & { timeline?: Json }) | undefined> {
      const [row] = await read<RunRow>(`${selectRuns('', ', timeline')} AND id = $1`, [id]);
      return row && { ...toRunRecord(row), timeline: fromJsonText<Json>(row.timeline) };
    },

    /** Adds to the taint with which each later attempt at a run begins. */
    addTaint: (id: string, taint: string[]): Promise<void> => transaction(addTaint(id, taint)),

    async getFile(ref: string): Promise<Uint8Array | undefined> {
      const [file] = await read<{ data: Uint8Array }>('SELECT data FROM $schema.files WHERE ref = $1 LIMIT 1', [ref]);
      return file && Buffer.from(file.data.buffer, file.data.byteOffset, file.data.length);
    },
  };
}

function* addTaint(id: string, taint: string[]): Statements<void> {
  const sql = 'SELECT agent, request FROM $schema.runs WHERE id = $1 AND request IS NOT NULL FOR UPDATE';
  const [run] = yield* query<RunRow>(sql, id);
  if (!run) return;
  const request = requestOf(run);
  request.taint = [...new Set([...request.taint, ...taint])];
  yield* query('UPDATE $schema.runs SET request = $2 WHERE id = $1', id, JSON.stringify(request));
}

/** The narrowest way to the runs of a query, and the column that orders it. */
function sourceOf({ agent, status, address, authorId }: RunQuery): [select: string, seq: string] {
  if (authorId !== undefined) return [selectRuns('runs_of_sender'), 'runs.seq'];
  if (address !== undefined) return [selectRuns('runs_of_chat'), 'runs.seq'];
  if (status === 'failed') return [selectRuns('runs_failed'), 'runs.seq'];
  if (status && status !== 'done') return [SELECT_QUEUED, 'queue.seq'];
  return [selectRuns(agent && 'runs_of_agent'), 'runs.seq'];
}

export function requestOf({ request, agent }: Pick<RunRow, 'request' | 'agent'>): RunRequest {
  return Object.assign(Object(fromJsonText(request)) as RunRequest, { agent });
}

export function toRunRecord(row: RunRow): RunRecord {
  const { id, seq, state, attempts, error, skipped, created_at, finished_at } = row;
  const unfinished = state === 'running' || state === 'waiting' ? state : 'queued';
  return {
    id,
    seq,
    status: state ? unfinished : row.failed ? 'failed' : 'done',
    attempts,
    request: requestOf(row),
    error: fromJsonText(error) ?? undefined,
    ...(skipped !== null && { skipped: fromJsonText<string>(skipped) ?? undefined }),
    createdAt: created_at,
    ...((state === 'scheduled' || state === 'paused') && { dueAt: row.due_at ?? undefined }),
    ...(state === 'running' && { startedAt: row.started_at ?? undefined }),
    finishedAt: finished_at ?? undefined,
  };
}
