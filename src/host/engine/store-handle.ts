import { type Clock, sleep, systemClock } from '../../core/clock.js';
import { UnreachableError } from '../stores/driver.js';
import type { StoreHooks } from '../stores/lanes.js';
import type { Store } from '../stores/store.js';

const PAUSE_MS = 500;
const PATIENCE_MS = 60_000;

export type UseStore = <T>(call: (store: Store) => Promise<T>) => Promise<T>;

/** An engine's way to its store. While it is not started, it opens the store as a guest for each call, one at a time. */
export class StoreHandle {
  readonly #store: Store;
  readonly #hooks: StoreHooks;
  #isOpen = false;
  #last: Promise<unknown> = Promise.resolve();

  constructor(store: Store, hooks: StoreHooks) {
    this.#store = store;
    this.#hooks = hooks;
  }

  /** Opens it for a starting engine. It may wait for a server that is away, and says so once. False if it is stopped first. */
  async open(stopping: AbortSignal, clock: Clock, waitsOutOutage: boolean): Promise<boolean> {
    const since = clock.now();
    let pauses = 0;
    do {
      try {
        await this.#open(stopping);
        return true;
      } catch (error) {
        if (!(error instanceof UnreachableError)) throw error;
        if (stopping.aborted) return false;
        // The pauses are real and count too, so that a clock which stands still or is set back cannot make it hang.
        if (!waitsOutOutage || Math.max(clock.now() - since, pauses * PAUSE_MS) >= PATIENCE_MS) throw error;
        const { message, cause } = error;
        if (pauses++ === 0)
          this.#hooks.report(new Error(`${message}. The start waits up to a minute for the server.`, { cause }));
      }
    } while (await sleep(systemClock, PAUSE_MS, stopping));
    return false;
  }

  #open(stopping: AbortSignal): Promise<void> {
    return this.#inOrder(async () => {
      await this.#store.open(this.#hooks, { guest: false, stopping });
      this.#isOpen = true;
    });
  }

  close(hurry: AbortSignal): Promise<void> {
    return this.#inOrder(async () => {
      if (!this.#isOpen) return;
      this.#isOpen = false;
      await this.#store.close(hurry);
    });
  }

  /** `call` must not use this again: a guest would wait for itself. */
  readonly use: UseStore = async (call) => {
    if (this.#isOpen) return call(this.#store);
    return this.#inOrder(async () => {
      if (this.#isOpen) return call(this.#store);
      await this.#store.open(this.#hooks, { guest: true });
      try {
        return await call(this.#store);
      } finally {
        await this.#store.close();
      }
    });
  };

  #inOrder<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }
}
