import type { RunRequest } from '../../../core/host.js';
import { query, queryEach, type Statements } from '../driver.js';

// The rows of formats 1 to 3. A column that only some formats have, or only one database, is optional.

export type RunRow = Record<'id' | 'agent' | 'lane' | 'request', string> &
  Record<'seq' | 'max_runs' | 'attempts' | 'claims' | 'created_at', number> &
  Record<'due_at' | 'finished_at', number | null> &
  Partial<Record<'error' | 'skipped' | 'timeline' | 'turn_so_far', string | null>> &
  Partial<Record<'author_key' | 'address_key' | 'started_at', number | null>> &
  Partial<Record<'admitted' | 'begun' | 'lease' | 'in_outage', number>> & {
    status: 'scheduled' | 'queued' | 'running' | 'waiting' | 'done' | 'failed' | 'erased';
    cancelled?: number | boolean;
  };
export type ApprovalRow = { id: string; expires_at: number; data: string; decision: string | null };
export type SentRow = Record<'key' | 'data', string> &
  Record<'seq' | 'after_seq' | 'sent_at', number> & { post_key: number | null };

/** A run with all that was stored about it. */
export interface OldRun extends RunRow {
  /** Its request, or a blank one if that is damaged. */
  asked: RunRequest;
  journal: { key: string; value: string }[];
  approvals: ApprovalRow[];
  sent: SentRow[];
  /** The values `notice:…` and `open-notice:…` of its approvals. */
  notices: { json: string }[];
}

const PAGE = 500;

/** Passes a table to `convert` page by page. `start` has the columns of an index, each with a value below all. */
export function* eachPage<Row extends object>(
  table: string,
  start: Partial<Row>,
  convert: (rows: Row[]) => Statements<unknown>,
): Statements<void> {
  const keys = Object.keys(start) as (keyof Row & string)[];
  const after = `(${keys.join()}) > (${keys.map((_, index) => `$${index + 1}`).join()})`;
  const sql = `SELECT * FROM $schema.${table} WHERE ${after} ORDER BY ${keys.join()} LIMIT ${PAGE}`;
  for (let last: Partial<Row> | undefined = start; last; ) {
    const rows: Row[] = yield* query<Row>(sql, ...keys.map((key) => last?.[key]));
    yield* convert(rows);
    last = rows[PAGE - 1];
  }
}

/** Inserts rows whose members are named as the columns, and are numbers, texts or missing. */
export function insert(table: string, rows: object[]): Statements<unknown> {
  const types = new Map<string, string>();
  for (const [name, value] of rows.flatMap((row) => Object.entries(row) as [string, unknown][])) {
    if (value !== null && value !== undefined) types.set(name, typeof value === 'number' ? 'float8' : 'text');
  }
  const names = [...types.keys()].sort();
  const sql = `INSERT INTO $schema.${table} (${names.join()}) SELECT ${names.map((name) => `given.${name}`).join()}
    FROM $given(${names.map((name) => `${name} ${types.get(name)}`).join()})`;
  return queryEach(sql, rows);
}
