import { toError } from '../../../core/errors.js';
import type { Connection } from './connection.js';
import { GUEST_PATIENCE_MS } from './file.js';
import { patiently } from './patience.js';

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
