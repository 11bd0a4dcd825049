import { type Database, query, type Statements } from './driver.js';
import { lookupKey } from './encoding.js';
import { type RunRecord, type RunRow, requestOf, SELECT_QUEUED, toRunRecord } from './runs.js';

export function createReminders({ read, transaction }: Database) {
  return {
    /** The runs that wait for their time in a chat, whoever they are of. */
    async scheduledIn(address: string): Promise<RunRecord[]> {
      const sql = `${SELECT_QUEUED} AND queue.chat = $1 AND state = 'scheduled' ORDER BY due_at, queue.seq`;
      return (await read<RunRow>(sql, [lookupKey(address)])).map(toRunRecord);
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
