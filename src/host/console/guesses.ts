import type { Clock } from '../../core/clock.js';

const FREE_TRIES = 10;
const EVERY_MS = 1000;
export const LONGEST_WAIT_MS = 10_000;

/**
 * After a few tries at the token, each source gets one a second. A try is delayed before it is looked at:
 * if the right token were answered at once, a guesser would not wait for the other answers.
 */
export function createGuessLimit(clock: Clock) {
  /** When each source will have all its free tries back. The least recent comes first. */
  const refilledAt = new Map<string, number>();

  /** Resolves to false, at once, if too many are waiting. */
  return async function waitForTry(source: string): Promise<boolean> {
    const now = clock.now();
    for (const [other, at] of refilledAt) {
      if (at > now) break;
      refilledAt.delete(other);
    }
    const next = Math.max(refilledAt.get(source) ?? now, now) + EVERY_MS;
    const waitMs = next - now - FREE_TRIES * EVERY_MS;
    if (waitMs > LONGEST_WAIT_MS) return false;
    refilledAt.delete(source);
    refilledAt.set(source, next);
    if (waitMs > 0) await new Promise<void>((resolve) => void clock.setTimeout(resolve, waitMs));
    return true;
  };
}
