import type { Claim, Ending, StoreHooks } from '../store.js';
import type { Connection } from './connection.js';

/** How soon what a guest wrote is noticed. */
const POLL_MS = 250;

/** Tells a started engine of what guests write to its file. */
export class Watch {
  readonly #db: Connection;
  readonly #hooks: StoreHooks;
  readonly #claimed = new Set<Claim>();
  // Real time, not the engine's clock: a guest is another process.
  readonly #timer = setInterval(() => this.#look(), POLL_MS).unref();
  #version: number | undefined;

  constructor(db: Connection, hooks: StoreHooks) {
    this.#db = db;
    this.#hooks = hooks;
    this.#look();
  }

  /** Watches for the run's cancellation until it is settled. */
  readonly follow = (claim: Claim): Claim => {
    this.#claimed.add(claim);
    return Object.assign({}, claim, {
      catchUp: async () => this.#look(),
      settle: async (ending: Ending) => {
        const settled = await claim.settle(ending);
        this.#claimed.delete(claim);
        return settled;
      },
    });
  };

  stop(): void {
    clearInterval(this.#timer);
  }

  #look(): void {
    try {
      // It changes only with the commits of other connections.
      const version = this.#db.get<{ data_version: number }>('PRAGMA data_version')?.data_version;
      if (version === this.#version) return;
      const sql = 'SELECT id FROM runs WHERE id IN (SELECT value FROM json_each(?)) AND cancelled';
      const claimed = JSON.stringify([...this.#claimed].map(({ id }) => id));
      const ids = this.#db.all<{ id: string }>(sql, claimed).map(({ id }) => id);
      this.#version = version;
      if (ids.length > 0) this.#hooks.cancelled?.(ids);
      this.#hooks.wake();
    } catch {
      // The next look asks again, and the engine's own calls report a store that is away.
    }
  }
}
