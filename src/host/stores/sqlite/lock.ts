import type Driver from 'better-sqlite3';
import { isBusy } from './patience.js';

// The system frees these locks when their process dies. They are on a file of their own, so backups can read the data.

/** Keeps any engine from starting until `lock` is closed. False if one is started. Guests share it. */
export function keepEnginesOut(lock: Driver.Database): boolean {
  try {
    lock.exec('BEGIN; SELECT 1 FROM sqlite_schema');
    return true;
  } catch (error) {
    if (isBusy(error)) return false;
    throw error;
  }
}

/** Takes the file for a started engine. If only guests are in the way, it throws as busy, to be tried again. */
export function takeLock(lock: Driver.Database): void {
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (cause) {
    if (!isBusy(cause) || keepEnginesOut(lock)) throw cause;
    throw new Error('another engine has it open. Several processes need the Postgres store.', { cause });
  }
}
