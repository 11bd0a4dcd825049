import { setImmediate } from 'node:timers/promises';
import { systemClock, within } from '../../core/clock.js';
import { batched } from './batch.js';
import type { Claim } from './claims.js';
import type { Connection } from './driver.js';
import { groupBy } from './group-by.js';
import type { Halt, Shared } from './lanes.js';
import { nextDue } from './queue.js';

/** How soon what another process wrote is noticed, and how long a send waits to hear whether its run was halted. */
const POLL_MS = 250;

const HALTED = `SELECT runs.id, CASE WHEN request IS NULL OR cancelled = 1 THEN 'cancelled' ELSE 'paused' END AS why
  FROM $given(id text), $schema.runs LEFT JOIN $schema.queue ON queue.seq = runs.seq
  WHERE runs.id = given.id AND (request IS NULL OR cancelled = 1 OR in_pause = 'silent')`;

/** Tells a started engine of what other processes write. Its times are real, and not the engine's. */
export class Watch {
  readonly #shared: Shared;
  readonly #connection: Connection;
  readonly #claimed: Set<Claim>;
  readonly #timer = setInterval(() => void this.#look(), POLL_MS).unref();
  #isLooking = false;
  /** Whether there was a change that no look has followed up. */
  #isBehind = false;
  readonly #findHalted = batched<{ id: string }, void>(async (take) => {
    await setImmediate();
    const rows = await this.#shared.read<{ id: string; why: Halt }>(HALTED, take());
    for (const [why, runs] of groupBy(rows, ({ why }) => why)) {
      const ids = runs.map(({ id }) => id);
      this.#shared.hooks.halt(ids, why as Halt);
    }
    return [];
  });

  constructor(shared: Shared, connection: Connection, claimed: Set<Claim>) {
    this.#shared = shared;
    this.#connection = connection;
    this.#claimed = claimed;
  }

  /** Resolves once the `halt` hook has heard of this run, if it has to, or the store is slow to say. */
  catchUp({ id }: Claim): Promise<unknown> | undefined {
    if (!this.#hasChanged() && !this.#isLooking) return undefined;
    return within(systemClock, POLL_MS, this.#findHalted({ id })).catch(() => {});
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
      const asked = [...this.#claimed].map(({ id }) => this.#findHalted({ id }));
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
