import { setTimeout } from 'node:timers/promises';

const PAUSE_MS = 10;

export const isBusy = (error: unknown) => String((error as NodeJS.ErrnoException).code).startsWith('SQLITE_BUSY');

/** Tries again while another connection has a lock, and leaves the event loop free in between. */
export async function patiently<T>(patienceMs: number, call: () => T): Promise<T> {
  const end = performance.now() + patienceMs;
  for (;;) {
    try {
      return call();
    } catch (error) {
      if (!isBusy(error) || performance.now() >= end) throw error;
    }
    await setTimeout(PAUSE_MS);
  }
}
