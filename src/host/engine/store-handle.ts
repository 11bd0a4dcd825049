import type { Store, StoreHooks } from '../stores/store.js';

export type UseStore = <T>(call: (store: Store) => Promise<T>) => Promise<T>;

/** Keeps the store open until it is released. Release it even if `opened` rejects. */
export interface StoreLease {
  opened: Promise<void>;
  release(hurry?: AbortSignal): Promise<void>;
}

/** The store's state from one `open` to its `close`. */
interface Opening {
  guest: boolean;
  users: number;
  opened: Promise<void>;
  /** Lets the store be opened again. */
  end(): void;
}

/** Keeps a store open while anything uses it. An engine that is not started opens it as a guest, which executes no runs. */
export class StoreHandle {
  readonly #store: Store;
  readonly #hooks: StoreHooks;
  #current: Opening | undefined;
  #closed: Promise<void> = Promise.resolve();

  constructor(store: Store, hooks: StoreHooks) {
    this.#store = store;
    this.#hooks = hooks;
  }

  /** A starting engine waits for a guest's calls to end, and then opens the store again for itself. */
  acquire({ guest }: { guest: boolean }): StoreLease {
    const current = this.#current;
    const opening = current?.users && (guest || !current.guest) ? current : this.#open(guest);
    opening.users++;
    return {
      opened: opening.opened,
      release: async (hurry) => {
        if (--opening.users > 0) return;
        const close = () => this.#store.close(hurry);
        await opening.opened.then(close, () => {}).finally(opening.end);
      },
    };
  }

  readonly use: UseStore = async (call) => {
    const lease = this.acquire({ guest: true });
    try {
      await lease.opened;
      return await call(this.#store);
    } finally {
      await lease.release();
    }
  };

  #open(guest: boolean): Opening {
    const opened = this.#closed.then(() => this.#store.open(this.#hooks, { guest }));
    let end!: () => void;
    this.#closed = new Promise((resolve) => (end = resolve));
    return (this.#current = { guest, users: 0, opened, end });
  }
}
