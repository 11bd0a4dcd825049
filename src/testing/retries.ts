import { type Clock, systemClock, TIMED_OUT, within } from '../core/clock.js';
import type { Store } from '../host/stores/store.js';

const STUCK_AFTER_MS = 1000;
const LOOK_EVERY_MS = 50;

/** Notices when a test waits for a retry that cannot come, since nothing moves its clock. */
export function watchRetries(store: Store, clock: Clock) {
  /** What each run's latest attempt threw, if it is to be retried. */
  const causes = new Map<string, unknown>();

  /** The first run that awaits a retry, if none is running. Any other queued run waits too, or is behind one that does. */
  async function findStuck(): Promise<string | undefined> {
    if ((await store.counts()).running > 0) return undefined;
    return (await store.listRuns({ status: 'queued', limit: Number.MAX_SAFE_INTEGER })).find(({ id }) => causes.has(id))
      ?.id;
  }

  return {
    settle: ((claim, ending) => {
      if (ending.status === 'queued' && 'cause' in ending) causes.set(claim.id, ending.cause);
      else causes.delete(claim.id);
      return store.settle(claim, ending);
    }) satisfies Store['settle'],

    async rejectIfStuck(idle: Promise<void>): Promise<void> {
      let [stuckMs, time] = [0, clock.now()];
      while ((await within(systemClock, LOOK_EVERY_MS, idle)) === TIMED_OUT) {
        const runId = await findStuck();
        stuckMs = runId && clock.now() === time ? stuckMs + LOOK_EVERY_MS : 0;
        time = clock.now();
        if (runId && stuckMs > STUCK_AFTER_MS) throw causes.get(runId);
      }
    },
  };
}
