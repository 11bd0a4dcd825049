import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../core/clock.js';

export interface TestClock extends Clock {
  /** Moves time on. Each timer fires at its own time, and what it starts runs before the next one. */
  advance(ms: number): Promise<void>;
  /** How many timers are set. */
  readonly pending: number;
}

/** A clock that moves only when told to. */
export function createTestClock(start: number | Date = Date.UTC(2030, 0, 1)): TestClock {
  let now = Number(start);
  const timers = new Set<{ at: number; callback: () => void }>();

  return {
    now: () => now,
    setTimeout(callback, ms) {
      const timer = { at: now + Math.max(0, ms), callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    get pending() {
      return timers.size;
    },
    async advance(ms) {
      if (!Number.isFinite(ms) || ms < 0)
        throw new RangeError('clock.advance takes a number of milliseconds, 0 or more.');
      const end = now + ms;
      for (;;) {
        await setImmediate();
        const [due] = [...timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
        if (!due) break;
        timers.delete(due);
        now = Math.max(now, due.at);
        due.callback();
      }
      now = Math.max(now, end);
    },
  };
}
