import { hash } from 'node:crypto';
import { Interruption, readFailure } from '../../../core/failure.js';
import type { Attempt } from '../attempt/attempt.js';

const FIRST_DELAY_MS = 1000;
const MAX_BACKOFF_MS = 5 * 60 * 1000;
const MAX_OUTAGE_DELAY_MS = 60_000;
/** The room that each waiting run is given, so that about twenty come back in a second. */
const SPACING_MS = 50;
export const TRIES = 'tries';

/** What a run's record says of its failures so far. */
type Tries = {
  /** How often it has failed for good. `runs.retry` starts the next round. */
  round: number;
  /** How many of its attempts do not count. */
  waived: number;
  outage?: { since: number; tries: number; progress: number };
};

/** What becomes of a run after an error. */
export interface Verdict {
  /** None if the run has failed for good. */
  delayMs?: number;
  /** The wait that the error asked for. */
  askedMs?: number;
  /** For an outage that is waited out: how long it has lasted, with the wait that it asks for. */
  outageMs?: number;
  tries: Tries;
}

export function triesOf(attempt: Attempt): Tries {
  return (attempt.recall(TRIES) as Tries | undefined) ?? { round: 0, waived: 0 };
}

/** Decides on the error that ends an attempt. It changes nothing, so steps may ask ahead. */
export function judge(attempt: Attempt, error: unknown): Verdict {
  const { clock, maxAttempts, outageMs, outagesCount, crowd } = attempt.runtime;
  const { number } = attempt;
  const now = clock.now();
  const { kind, retryAfterMs: askedMs } = readFailure(error, now);
  const { round, waived, outage: earlier } = triesOf(attempt);
  const failed = { askedMs, tries: { round: round + 1, waived: 0 } };

  const counted = (tries: Tries): Verdict => {
    const spent = number - tries.waived;
    return spent < maxAttempts
      ? { askedMs, tries, delayMs: Math.max(askedMs ?? 0, backoff(spent, MAX_BACKOFF_MS)) }
      : failed;
  };
  if (kind === 'final') return failed;
  if (kind === 'ordinary') return counted({ round, waived });
  if (error instanceof Interruption) return { delayMs: 0, tries: { round, waived: waived + 1, outage: earlier } };

  const { progress } = attempt;
  const further = earlier !== undefined && progress > earlier.progress;
  const { since, tries } = earlier && !further ? earlier : { since: now, tries: 0 };
  const outage = { since, tries: tries + 1, progress };
  const leftMs = since + outageMs - now;
  if (leftMs <= 0 || (askedMs ?? 0) > leftMs) return failed;

  const lasted = { outageMs: now - since + (askedMs ?? 0) };
  if (outagesCount) return { ...lasted, ...counted({ round, waived: waived + (further ? earlier.tries : 0), outage }) };

  // Runs that failed together come back spread out, the wider the more there are.
  const spreadMs = Math.min(crowd.size(now) * SPACING_MS, MAX_OUTAGE_DELAY_MS);
  const jitter = hash('sha256', `${attempt.claim.id}:${number}`, 'buffer').readUInt16BE() / 2 ** 16;
  const ownMs = Math.max(backoff(outage.tries, MAX_OUTAGE_DELAY_MS), spreadMs) * (1 - jitter / 2);
  const delayMs = Math.ceil(Math.max(Math.min(ownMs, leftMs), askedMs ? askedMs + spreadMs * jitter : 0));
  return { ...lasted, askedMs, delayMs, tries: { round, waived: waived + 1, outage } };
}

/** Puts a verdict on record, for the next attempt. */
export async function accept(attempt: Attempt, { tries, delayMs, outageMs }: Verdict): Promise<void> {
  const { crowd, clock } = attempt.runtime;
  if (outageMs !== undefined && delayMs !== undefined) crowd.join(clock.now() + delayMs);
  if (JSON.stringify(tries) !== JSON.stringify(triesOf(attempt))) await attempt.record(TRIES, tries);
}

function backoff(failures: number, maxMs: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), maxMs);
}

/** Counts the runs that this process has set to wait out an outage, as far as the count matters. */
export class Crowd {
  #dueAt: number[] = [];

  join(dueAt: number): void {
    if (this.#dueAt.length < MAX_OUTAGE_DELAY_MS / SPACING_MS) this.#dueAt.push(dueAt);
  }

  size(now: number): number {
    this.#dueAt = this.#dueAt.filter((dueAt) => dueAt > now);
    return this.#dueAt.length;
  }
}
