import { chmodSync, closeSync, existsSync, mkdirSync, openSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type Driver from 'better-sqlite3';
import { toError } from '../../../core/errors.js';
import { migrate, OLDER_RELEASE } from '../migrations/index.js';
import { FORMAT } from '../schema.js';
import { checkForCorruption, isSmall } from './corruption.js';
import { keepEnginesOut, takeLock } from './lock.js';
import { patiently } from './patience.js';
import { Session } from './session.js';

/** It is `checked` for corruption before a migration, or if that is quick. */
export type DatabaseFile = { db: Driver.Database; checked: boolean; close(): void };

/** Marks a file as ours: "chln". Its `user_version` is its format. */
const APPLICATION_ID = 0x63686c6e;
/** Waiting for a lock blocks the whole process, so the wait is short and the caller retries. */
const BUSY_TIMEOUT_MS = 50;
export const GUEST_PATIENCE_MS = 15_000;
/** Longer than a guest takes to migrate or rewrite a large file. */
const START_PATIENCE_MS = 5 * 60_000;

type Open = (file: string, options: Driver.Options) => Driver.Database;

/**
 * Opens a file at the current schema: for this engine alone, or as a guest beside whichever engine has it.
 * A file that is not ours is not written to.
 */
export async function openFile(
  Database: typeof Driver,
  path: string,
  guest: boolean,
  report: (error: Error) => void,
): Promise<DatabaseFile> {
  const opened: Driver.Database[] = [];
  const open: Open = (file, options) => {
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
    let checked = false;
    const db = await patiently(guest ? GUEST_PATIENCE_MS : START_PATIENCE_MS, () => {
      close();
      const reader = open(path, { readonly: true, timeout: BUSY_TIMEOUT_MS });
      const version = reader.transaction(inspect)(reader);
      if (!checked && (version < FORMAT || (!guest && isSmall(reader)))) {
        checkForCorruption(reader);
        checked = true;
      }
      close();
      return guest ? visit(open, path) : occupy(open, path);
    });
    keepPrivate(realpathSync(path), report);
    return { db, close, checked };
  } catch (cause) {
    close();
    throw new Error(`The SQLite store cannot use "${path}": ${toError(cause).message}`, { cause });
  }
}

function occupy(open: Open, path: string): Driver.Database {
  takeLock(openLock(open, path));
  const db = openData(open, path);
  takeOver(db);
  return db;
}

/** Does what a start would, if that is needed and no engine is started. */
function visit(open: Open, path: string): Driver.Database {
  const db = openData(open, path);
  const version = versionOf(db);
  if (version === FORMAT && !db.prepare("SELECT 1 FROM queue WHERE state = 'running'").get()) return db;

  const lock = openLock(open, path);
  if (keepEnginesOut(lock)) takeOver(db);
  // An engine of this release has the write lock while it migrates, so this waits for it.
  else if (version < FORMAT && db.transaction(versionOf).immediate(db) < FORMAT) {
    throw new Error(OLDER_RELEASE);
  }
  lock.close();
  return db;
}

const openLock = (open: Open, path: string) => open(`${realpathSync(path)}.lock`, { timeout: 0 });
const versionOf = (db: Driver.Database) => db.pragma('user_version', { simple: true }) as number;

function openData(open: Open, path: string): Driver.Database {
  const db = open(path, { timeout: BUSY_TIMEOUT_MS });
  db.pragma('journal_mode = WAL');
  db.pragma('synchronous = FULL');
  // Ids are random, so each commit rewrites many index pages. A longer log, 40 MB, copies each back less often.
  db.pragma('wal_autocheckpoint = 10000');
  return db;
}

/** It will hold people's messages. An existing file is left shut: closing it would drop this process's locks on it. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/** A file that was restored from a backup can be open to all, and its log then is too. */
function keepPrivate(path: string, report: (error: Error) => void): void {
  try {
    for (const file of [path, `${path}-wal`, `${path}-shm`].filter((file) => existsSync(file))) chmodSync(file, 0o600);
  } catch (cause) {
    report(new Error(`The SQLite store's file "${path}" could not be made private to its owner.`, { cause }));
  }
}

/** Returns the schema's version. */
function inspect(db: Driver.Database): number {
  const [id, version] = [db.pragma('application_id', { simple: true }), versionOf(db)];
  const blank = id === 0 && version === 0 && !db.prepare('SELECT 1 FROM sqlite_schema').get();
  if (!blank && id !== APPLICATION_ID) throw new Error("it is another program's database.");
  if (version > FORMAT) {
    throw new Error(`its schema version ${version} is newer than ${FORMAT}. Upgrade chatlane.`);
  }
  return version;
}

/** Migrates. And as no other engine is started, a run that is marked as running was cut short. */
function takeOver(db: Driver.Database): void {
  db.transaction(() => {
    const version = inspect(db);
    if (version < FORMAT) sessionOn(db).run(migrate(version, 'sqlite'));
    db.pragma(`application_id = ${APPLICATION_ID}`);
    db.pragma(`user_version = ${FORMAT}`);
    db.exec("UPDATE queue SET state = 'ready' WHERE state = 'running'");
  }).immediate();
}

export function sessionOn(db: Driver.Database): Session {
  return new Session({
    exec: (sql) => db.exec(sql),
    prepare(sql) {
      const statement = db.prepare(sql);
      return statement.reader ? (values) => statement.all(values) : (values) => (statement.run(values), []);
    },
  });
}
