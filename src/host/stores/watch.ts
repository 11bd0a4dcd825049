import { setImmediate } from 'node:timers/promises';
import { systemClock, within } from '../../core/clock.js';
import { batched } from './batch.js';
import type { Claim } from './claims.js';
import type { Connection } from './driver.js';
import type { Shared } from './lanes.js';
import { nextDue } from './queue.js';

/** How soon what another process wrote is noticed, and how long a send waits to hear whether its run was cancelled. */
const POLL_MS = 250;

const CANCELLED = `SELECT runs.id FROM $given(id text), $schema.runs
  WHERE runs.id = given.id AND (request IS NULL OR (SELECT cancelled FROM $schema.queue WHERE queue.seq = runs.seq) = 1)`;

/** Tells a started engine of what other processes write. Its times are real, and not the engine's. */
export class Watch {
  readonly #shared: Shared;
  readonly #connection: Connection;
  readonly #claimed: Set<Claim>;
  readonly #timer = setInterval(() => void this.#look(), POLL_MS).unref();
  #isLooking = false;
  /** Whether there was a change that no look has followed up. */
  #isBehind = false;
  readonly #findCancelled = batched<{ id: string }, void>(async (take) => {
    await setImmediate();
    const rows = await this.#shared.read<{ id: string }>(CANCELLED, take());
    if (rows.length > 0) this.#shared.hooks.cancelled(rows.map(({ id }) => id));
    return [];
  });

  constructor(shared: Shared, connection: Connection, claimed: Set<Claim>) {
    this.#shared = shared;
    this.#connection = connection;
    this.#claimed = claimed;
  }

  /** Resolves once the `cancelled` hook has heard of this run, if it has to, or the store is slow to say. */
  catchUp({ id }: Claim): Promise<unknown> | undefined {
    if (!this.#hasChanged() && !this.#isLooking) return undefined;
    return within(systemClock, POLL_MS, this.#findCancelled({ id })).catch(() => {});
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #hasChanged(): boolean {
    return (this.#isBehind = this.#connection.hasChanged() || this.#isBehind);
  }

  async #look(): Promise<void> {
    if (this.#isLooking || !this.#hasChanged()) return;
    [this.#isLooking, this.#isBehind] = [true, false];
    try {
      const { hooks, ranks } = this.#shared;
      ranks.aligned.clear();
      hooks.wake();
      const asked = [...this.#claimed].map(({ id }) => this.#findCancelled({ id }));
      const [dueAt] = await Promise.all([nextDue(this.#shared), Promise.all(asked)]);
      if (dueAt !== undefined) hooks.setAlarm(dueAt);
    } catch {
      // The engine's own calls report a store that is away.
      this.#isBehind = true;
    } finally {
      this.#isLooking = false;
    }
  }
}
