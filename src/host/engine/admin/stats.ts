import { HOUR_MS, oldestTally } from '../../stores/stats.js';
import type { Store } from '../../stores/store.js';

export interface Stats {
  queued: number;
  running: number;
  waiting: number;
  failed: number;
  /** The age of the oldest queued run, or 0. */
  oldestQueuedMs: number;
}

/** @internal The figures of the console's first page. */
export interface Overview {
  /** How many queued runs wait out an outage. */
  heldUp: number;
  /** The unfinished runs of agents that the engine lacks. */
  stranded: { agent: string; count: number }[];
  /** The last 24 hours, oldest first. `meanMs` is the time from a message to the end of its answer. */
  hours: { at: Date; answered: number; skipped: number; failed: number; meanMs?: number }[];
}

export async function readStats(store: Store, now: number): Promise<Stats> {
  const { queued, running, waiting, failed, oldestQueuedAt } = await store.counts();
  return { queued, running, waiting, failed, oldestQueuedMs: Math.max(0, now - (oldestQueuedAt ?? now)) };
}

/** @internal */
export async function readOverview(store: Store, agents: string[], now: number): Promise<Overview> {
  const first = oldestTally(now);
  const [{ heldUp }, stranded, tallies] = await Promise.all([
    store.counts(),
    store.stranded(agents),
    store.tallies(first),
  ]);
  const hours = Array.from({ length: 24 }, (_, index) => {
    const hour = first + index;
    const { answered = 0, skipped = 0, failed = 0, total_ms = 0 } = tallies.find((tally) => tally.hour === hour) ?? {};
    const meanMs = answered > 0 ? total_ms / answered : undefined;
    return { at: new Date(hour * HOUR_MS), answered, skipped, failed, meanMs };
  });
  return { heldUp, stranded, hours };
}
