import type { StoreHooks } from '../stores/lanes.js';
import type { Store } from '../stores/store.js';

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

  open(stopping: AbortSignal): Promise<void> {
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
