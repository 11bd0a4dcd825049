import type { Clock } from './public.js';
import { Refusal } from './refusal.js';

/** At most `points` from one user in `duration` seconds. */
export type RateLimit = { points: number; duration: number };

/** Counts what each user does, on this worker and by the host's clock. */
export class Allowance {
  readonly #limit: RateLimit | false;
  readonly #what: string;
  /** The earliest to end comes first. */
  readonly #windows = new Map<string, { endsAt: number; used: number }>();

  constructor(limit: RateLimit | false, what: string) {
    this.#limit = limit;
    this.#what = what;
  }

  /** Uses up one point, or throws a 429. Returns a function that changes how many it has cost. */
  spend(userId: string, clock: Clock): (cost: number) => void {
    if (!this.#limit) return () => {};
    const [{ points, duration }, now] = [this.#limit, clock.now()];
    for (const [id, { endsAt }] of this.#windows) {
      if (endsAt > now) break;
      this.#windows.delete(id);
    }
    const window = this.#windows.get(userId) ?? { endsAt: now + duration * 1000, used: 0 };
    this.#windows.set(userId, window);
    if (window.used >= points) {
      throw Refusal.of(429, `Too many ${this.#what}: the limit is ${points} in ${duration} s.`, window.endsAt - now);
    }
    window.used++;
    return (cost) => void (window.used += cost - 1);
  }
}
