import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import type Driver from 'better-sqlite3';

const CHECK = 'quick_check(1)';
/** A file of this size is checked in about the time that it takes to start a process. */
const SMALL_BYTES = 2 * 2 ** 20;
/** An exit code that Node itself does not use. */
const CORRUPT = 65;

const CORRUPTION_CODE = /^SQLITE_(CORRUPT|NOTADB)/;

const PROGRAM = `
  const [, driver, path] = process.argv;
  try {
    const db = new (require(driver))(path, { readonly: true });
    if (db.pragma('${CHECK}', { simple: true }) !== 'ok') process.exitCode = ${CORRUPT};
  } catch (error) {
    process.exitCode = ${CORRUPTION_CODE}.test(error.code) ? ${CORRUPT} : 1;
  }`;

export const isCorruption = (error: unknown) => CORRUPTION_CODE.test(Object(error).code);

export function isSmall(db: Driver.Database): boolean {
  const read = (name: string) => db.pragma(name, { simple: true }) as number;
  return read('page_count') * read('page_size') <= SMALL_BYTES;
}

/** Reads the whole file, and blocks meanwhile. */
export function checkForCorruption(db: Driver.Database): void {
  if (db.pragma(CHECK, { simple: true }) !== 'ok') throw new Error('it is corrupt. Restore it from a backup.');
}

/**
 * Checks an open file in a process of its own, and returns a function that ends the check.
 * A thread would not do: SQLite could not be interrupted there, and would hold up a stop, an exit or an erasure.
 */
export function checkInBackground(db: Driver.Database, onCorrupt: (cause?: unknown) => void): () => Promise<void> {
  let child: ChildProcess | undefined;
  let stopped = false;

  async function checkInChild(): Promise<number | null> {
    const driver = createRequire(import.meta.url).resolve('better-sqlite3');
    const env = { ...process.env, NODE_OPTIONS: '', ELECTRON_RUN_AS_NODE: '1' };
    child = spawn(process.execPath, ['-e', PROGRAM, driver, db.name], { env, stdio: 'ignore', windowsHide: true });
    return ((await once(child, 'exit')) as [number | null])[0];
  }

  const ended = checkInChild()
    .catch(() => 1)
    .then((code) => {
      if (code === CORRUPT) onCorrupt();
      // Where no such process can run, a stall is better than no check.
      else if (code && !stopped) checkForCorruption(db);
    })
    .catch(onCorrupt);

  return () => {
    stopped = true;
    child?.kill('SIGKILL');
    return ended;
  };
}
