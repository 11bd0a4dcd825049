import { setImmediate } from 'node:timers/promises';
import { toError } from '../../../core/errors.js';
import { batched } from '../batch.js';
import { type Connection, query, ReportedError, type Role, type Statements } from '../driver.js';
import { checkInBackground, isCorruption } from './corruption.js';
import { type DatabaseFile, GUEST_PATIENCE_MS, sessionOn } from './file.js';
import { patiently } from './patience.js';

/** One open file. The transactions of one event-loop turn share a commit. */
export function connectTo(file: DatabaseFile, { guest }: Role, report: (error: Error) => void): Connection {
  const { db } = file;
  const session = sessionOn(db);
  const runAll = db.transaction((all: Statements<unknown>[]) => all.map((statements) => session.run(statements)));
  const dataVersion = db.prepare('PRAGMA data_version').pluck();
  let lastVersion = dataVersion.get();
  let damage: Error | undefined;

  /** What is written to a corrupt file may be lost, so from here on nothing is, and the platforms keep their messages. */
  function refuseWrites(cause?: unknown): void {
    if (damage) return;
    const problem = `The SQLite store's file "${db.name}" is corrupt. Stop the bot, and restore it from a backup.`;
    report((damage = new ReportedError(problem, { cause })));
  }
  function rethrow(error: unknown): never {
    if (!isCorruption(error)) throw error;
    refuseWrites(error);
    throw damage;
  }
  const stopCheck = guest || file.checked ? undefined : checkInBackground(db, refuseWrites);

  const transaction = batched<Statements<unknown>, unknown>(async (take) => {
    await setImmediate();
    if (damage) throw damage;
    const all = take();
    return patiently(guest ? GUEST_PATIENCE_MS : 0, () => runAll.immediate(all)).catch(rethrow);
  }) as Connection['transaction'];

  return {
    transaction,
    write: (sql, values = []) => transaction(query(sql, ...values)),
    async read(sql, values) {
      try {
        return session.query(sql, values);
      } catch (error) {
        return rethrow(error);
      }
    },

    hasChanged() {
      try {
        // It changes only with the commits of other connections.
        return lastVersion !== (lastVersion = dataVersion.get());
      } catch {
        return true;
      }
    },

    /** Deleted text stays in free pages, in the slack of others and in the log, however long ago it was deleted. */
    async scrub() {
      // The check would keep the log from being emptied, and a rewrite reads all the data too.
      await stopCheck?.();
      try {
        await patiently(GUEST_PATIENCE_MS, () => db.exec('VACUUM'));
        await patiently(GUEST_PATIENCE_MS, () => {
          if (!db.pragma('wal_checkpoint(TRUNCATE)', { simple: true })) return;
          throw Object.assign(new Error('another program is reading it'), { code: 'SQLITE_BUSY' });
        });
      } catch (cause) {
        if (isCorruption(cause)) refuseWrites(cause);
        const problem = `The data is deleted, but traces of it remain in the SQLite file: ${toError(cause).message}.`;
        throw new Error(`${problem} Erase again to remove them.`, { cause });
      }
    },

    async close() {
      // First, since only the last connection to close folds the log into the file.
      await stopCheck?.();
      // Behind the writes that are still queued.
      await setImmediate();
      file.close();
    },
  };
}
