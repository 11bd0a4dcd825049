import type { Store, StoreHooks } from '../stores/store.js';

export type UseStore = <T>(call: (store: Store) => Promise<T>) => Promise<T>;

/** One user's hold on the open store. Release it, whether `opened` resolves or not. */
export interface Hold {
  opened: Promise<void>;
  release(hurry?: AbortSignal): Promise<void>;
}

/** One stretch from opening the store to closing it. */
interface Opening {
  guest: boolean;
  users: number;
  opened: Promise<void>;
  /** Lets the next one open. */
  end(): void;
}

/** Keeps a store open while anything uses it. An engine that is not started uses it as a guest. */
export class StoreHandle {
  readonly #store: Store;
  readonly #hooks: StoreHooks;
  #current: Opening | undefined;
  #closed: Promise<void> = Promise.resolve();

  constructor(store: Store, hooks: StoreHooks) {
    this.#store = store;
    this.#hooks = hooks;
  }

  /** A start waits for the guest's calls that are under way, and then opens the store anew. */
  acquire({ guest }: { guest: boolean }): Hold {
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
    const hold = this.acquire({ guest: true });
    try {
      await hold.opened;
      return await call(this.#store);
    } finally {
      await hold.release();
    }
  };

  #open(guest: boolean): Opening {
    const opened = this.#closed.then(() => this.#store.open(this.#hooks, { guest }));
    let end!: () => void;
    this.#closed = new Promise((resolve) => (end = resolve));
    return (this.#current = { guest, users: 0, opened, end });
  }
}
