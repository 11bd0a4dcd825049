import { hash } from 'node:crypto';
import type { Clock } from '../../../core/clock.js';
import { Interruption, readFailure } from '../../../core/failure.js';
import type { Journal, Tries } from '../attempt/journal.js';
import type { Limits } from '../options.js';

const FIRST_DELAY_MS = 1000;
const MAX_BACKOFF_MS = 5 * 60 * 1000;
const MAX_OUTAGE_DELAY_MS = 60_000;
/** The gap between two runs that retry after an outage, so that about twenty come back in a second. */
const SPACING_MS = 50;
const NO_TRIES: Tries = { timesFailed: 0, waived: 0 };

/** What the policy reads of an attempt. */
type Judged = {
  claim: { id: string };
  number: number;
  journal: Journal;
  messages: { progress: number };
  interruptedBy: unknown;
};

/** What becomes of a run after an error. */
export interface Verdict {
  /** The wait before the next attempt. None if the run has failed for good. */
  delayMs?: number;
  /** The wait that the error asked for. */
  askedMs?: number;
  /** For an outage that is waited out: how long it has lasted, plus `askedMs`. */
  outageMs?: number;
  tries: Tries;
}

/** Decides whether a failed attempt is followed by another, and when. */
export class RetryPolicy {
  readonly #limits: Limits;
  readonly #clock: Clock;
  /** When each run that waits out an outage is due. More than would fill the longest delay are not listed. */
  #outageBacklog: number[] = [];

  constructor(limits: Limits, clock: Clock) {
    this.#limits = limits;
    this.#clock = clock;
  }

  /** Records nothing, so steps may ask before the attempt has ended. */
  judge({ claim, number, journal, messages }: Judged, error: unknown): Verdict {
    const { maxAttempts, outageMs } = this.#limits;
    const now = this.#clock.now();
    const { kind, retryAfterMs: askedMs } = readFailure(error, now);
    const { timesFailed, waived, outage: earlier } = journal.entry('tries').read() ?? NO_TRIES;
    const failed = { askedMs, tries: { timesFailed: timesFailed + 1, waived: 0 } };
    if (kind === 'final' || (kind === 'ordinary' && number - waived >= maxAttempts)) return failed;
    if (kind === 'ordinary') {
      return {
        askedMs,
        tries: { timesFailed, waived },
        delayMs: Math.max(askedMs ?? 0, backoff(number - waived, MAX_BACKOFF_MS)),
      };
    }
    if (error instanceof Interruption)
      return { delayMs: 0, tries: { timesFailed, waived: waived + 1, outage: earlier } };

    // If the run has made progress since the last outage, this is a new one.
    const progress = journal.progress + messages.progress;
    const { since, tries } = earlier && progress <= earlier.progress ? earlier : { since: now, tries: 0 };
    const outage = { since, tries: tries + 1, progress };
    const leftMs = since + outageMs - now;
    if (leftMs <= 0 || (askedMs ?? 0) > leftMs) return failed;

    // Runs that failed together come back spread out, the wider the more there are.
    this.#outageBacklog = this.#outageBacklog.filter((dueAt) => dueAt > now);
    const spreadMs = this.#outageBacklog.length * SPACING_MS;
    const jitter = hash('sha256', `${claim.id}:${number}`, 'buffer').readUInt16BE() / 2 ** 16;
    const ownMs = Math.max(backoff(outage.tries, MAX_OUTAGE_DELAY_MS), spreadMs) * (1 - jitter / 2);
    const delayMs = Math.ceil(Math.max(Math.min(ownMs, leftMs), askedMs ? askedMs + spreadMs * jitter : 0));
    return {
      outageMs: now - since + (askedMs ?? 0),
      askedMs,
      delayMs,
      tries: { timesFailed, waived: waived + 1, outage },
    };
  }

  /** For a run that a pause holds up. That time must not count as part of an outage that it was waiting out. */
  async forgetOutage({ journal }: Judged): Promise<void> {
    const tries = journal.entry('tries').read();
    if (tries?.outage) await journal.entry('tries').write({ ...tries, outage: undefined });
  }

  /** Keeps a verdict for the next attempt. */
  async record({ journal, interruptedBy }: Judged, { tries, delayMs, outageMs }: Verdict): Promise<void> {
    const hasRoom = this.#outageBacklog.length < MAX_OUTAGE_DELAY_MS / SPACING_MS;
    if (outageMs !== undefined && delayMs !== undefined && hasRoom)
      this.#outageBacklog.push(this.#clock.now() + delayMs);
    if (JSON.stringify(tries) === JSON.stringify(journal.entry('tries').read() ?? NO_TRIES)) return;
    // Another process may have taken the run over, and be counting its tries.
    if (interruptedBy instanceof Interruption) throw interruptedBy;
    await journal.entry('tries').write(tries);
  }
}

function backoff(failures: number, maxMs: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), maxMs);
}
