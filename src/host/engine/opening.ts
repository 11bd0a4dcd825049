import { type Clock, sleep, systemClock } from '../../core/clock.js';
import { UnreachableError } from '../stores/driver.js';
import type { StoreHandle } from './store-handle.js';

const PAUSE_MS = 500;
const PATIENCE_MS = 60_000;

type Settings = { clock: Clock; waitsOutOutage: boolean; report(error: Error): void };

/** Opens the store for a starting engine. It may wait for a server that is away, and says so once. False if it is stopped first. */
export async function openStore(handle: StoreHandle, stopping: AbortSignal, settings: Settings): Promise<boolean> {
  const { clock, waitsOutOutage, report } = settings;
  const since = clock.now();
  let pauses = 0;
  do {
    try {
      await handle.open(stopping);
      return true;
    } catch (error) {
      if (!(error instanceof UnreachableError)) throw error;
      if (stopping.aborted) return false;
      // The pauses are real and count too, so that a clock which stands still or is set back cannot make it hang.
      if (!waitsOutOutage || Math.max(clock.now() - since, pauses * PAUSE_MS) >= PATIENCE_MS) throw error;
      const { message, cause } = error;
      if (pauses++ === 0) report(new Error(`${message}. The start waits up to a minute for the server.`, { cause }));
    }
  } while (await sleep(systemClock, PAUSE_MS, stopping));
  return false;
}
