import { closeSync, mkdirSync, openSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type Driver from 'better-sqlite3';
import { toError } from '../../../core/errors.js';
import { lookupKeys } from '../lookup.js';
import { fromJsonText } from '../rows.js';
import { APPLICATION_ID, MIGRATIONS } from './migrations.js';

export interface DatabaseFile {
  db: Driver.Database;
  close(): void;
}

/** Waiting for a lock blocks the whole process, so the wait is short and the caller retries. */
const BUSY_TIMEOUT_MS = 50;

/** Opens a file for this process alone, at the current schema. A file that is not ours is not written to. */
export function openFile(Database: typeof Driver, path: string): DatabaseFile {
  const opened: Driver.Database[] = [];
  const open = (file: string, options: Driver.Options) => {
    const db = new Database(file, options);
    opened.unshift(db);
    return db;
  };
  const close = () => {
    for (const db of opened.splice(0)) db.close();
  };

  try {
    mkdirSync(dirname(path), { recursive: true });
    createPrivately(path);
    inspect(open(path, { readonly: true }));
    close();
    takeLock(open(`${realpathSync(path)}.lock`, { timeout: 0 }));
    const db = open(path, {});
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = FULL');
    // Ids are random, so each commit rewrites many index pages. A longer log, 40 MB, copies each back less often.
    db.pragma('wal_autocheckpoint = 10000');
    db.transaction(() => migrate(db)).immediate();
    db.pragma(`busy_timeout = ${BUSY_TIMEOUT_MS}`);
    return { db, close };
  } catch (cause) {
    close();
    throw new Error(`The SQLite store cannot use "${path}": ${toError(cause).message}`, { cause });
  }
}

/** It will hold people's messages. An existing file is left shut: closing it would drop this process's locks on it. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

function inspect(db: Driver.Database): void {
  const read = (pragma: string) => db.pragma(pragma, { simple: true });
  const blank =
    read('application_id') === 0 && read('user_version') === 0 && !db.prepare('SELECT 1 FROM sqlite_schema').get();
  if (!blank && read('application_id') !== APPLICATION_ID) throw new Error("it is another program's database.");
  const version = read('user_version') as number;
  if (version > MIGRATIONS.length) {
    throw new Error(`its schema version ${version} is newer than ${MIGRATIONS.length}. Upgrade chatlane.`);
  }
  if (read('quick_check(1)') !== 'ok') throw new Error('it is corrupt. Restore it from a backup.');
}

/** The system frees this lock when its process dies. It is on a file of its own, so backups can read the data. */
function takeLock(lock: Driver.Database): void {
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'SQLITE_BUSY') throw cause;
    throw new Error('another engine has it open. Several processes need the Postgres store.', { cause });
  }
}

function migrate(db: Driver.Database): void {
  db.function('lookup_key', (request: string, index: number) => lookupKeys(fromJsonText(request))[index]);
  for (const migration of MIGRATIONS.slice(db.pragma('user_version', { simple: true }) as number)) db.exec(migration);
  db.pragma(`application_id = ${APPLICATION_ID}`);
  db.pragma(`user_version = ${MIGRATIONS.length}`);
}
