import type { Store, StoreHooks } from '../stores/store.js';

export type UseStore = <T>(call: (store: Store) => Promise<T>) => Promise<T>;

/** Keeps a store open while anything uses it, so that runs can be listed and decided on an engine that is stopped. */
export class StoreHandle {
  readonly #store: Store;
  readonly #hooks: StoreHooks;
  #users = 0;
  #opened: Promise<void> = Promise.resolve();
  #closed: Promise<void> = Promise.resolve();

  constructor(store: Store, hooks: StoreHooks) {
    this.#store = store;
    this.#hooks = hooks;
  }

  /** Pair each call with a `release`, whether it resolves or not. */
  acquire(): Promise<void> {
    const open = () => this.#store.open(this.#hooks);
    if (this.#users++ === 0) this.#opened = this.#closed.then(open, open);
    return this.#opened;
  }

  async release(hurry?: AbortSignal): Promise<void> {
    if (--this.#users > 0) return;
    this.#closed = this.#opened.then(
      () => this.#store.close(hurry),
      () => {},
    );
    await this.#closed;
  }

  readonly use: UseStore = async (call) => {
    try {
      await this.acquire();
      return await call(this.#store);
    } finally {
      await this.release();
    }
  };
}
