import { toError } from '../../../core/errors.js';
import { type Dialect, erasePerson } from '../sql-erasing.js';
import type { Erased, Erasure } from '../store.js';
import type { Connection } from './connection.js';
import { GUEST_PATIENCE_MS } from './file.js';
import { patiently } from './patience.js';
import { fillLane } from './queue.js';

const DIALECT: Dialect = {
  lock: '',
  tombstone: `INSERT INTO runs (seq, id, finished_at, created_at, status, cancelled, agent, lane, max_runs, admitted, request)
    VALUES ($1, $2, $3, $3, 'erased', 1, '', '', 0, 0, '{}')`,
};

/** Call it inside a write. */
export function erase(db: Connection, erasure: Erasure): Erased {
  const statements = erasePerson(erasure, DIALECT);
  let step = statements.next();
  while (!step.done) step = statements.next(db.shared(...step.value));
  const { rows, ...erased } = step.value;
  for (const { lane, finished_at } of rows) if (finished_at === null) fillLane(db, lane);
  return erased;
}

/** Deleted text stays in free pages, in the slack of others and in the log, however long ago it was deleted. */
export async function scrub(db: Connection): Promise<void> {
  try {
    await patiently(GUEST_PATIENCE_MS, () => db.run('VACUUM'));
    await patiently(GUEST_PATIENCE_MS, () => {
      if (!db.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')?.busy) return;
      throw Object.assign(new Error('another program is reading it'), { code: 'SQLITE_BUSY' });
    });
  } catch (cause) {
    const problem = `The data is deleted, but traces of it remain in the SQLite file: ${toError(cause).message}.`;
    throw new Error(`${problem} Erase again to remove them.`, { cause });
  }
}
