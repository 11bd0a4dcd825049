import type { RunRequest } from '../../core/host.js';
import { type Database, query, type Statements } from './driver.js';
import { lookupKey } from './encoding.js';
import { type RunRow, requestOf } from './runs.js';

/** A pause holds one back only once it has fallen due, which has made that time its `created_at`. */
const WAITING = `SELECT id, runs.agent, request, CASE WHEN state = 'paused' THEN created_at ELSE due_at END AS at
  FROM $schema.runs CROSS JOIN $schema.queue
  WHERE runs.chat = $1 AND queue.seq = runs.seq AND state IN ('scheduled', 'paused') ORDER BY at, runs.seq`;

export type WaitingRun = { id: string; at: number; request: RunRequest };

export function createReminders({ read, transaction }: Database) {
  return {
    /** The runs that wait in a chat for their time, or for a pause to end. The soonest come first. */
    async scheduledIn(address: string): Promise<WaitingRun[]> {
      const rows = await read<RunRow & { at: number }>(WAITING, [lookupKey(address)]);
      return rows.map((row) => ({ id: row.id, at: row.at, request: requestOf(row) }));
    },

    /** Adds to the taint with which each later attempt at a run begins. */
    addTaint: (id: string, taint: string[]): Promise<void> => transaction(addTaint(id, taint)),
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
