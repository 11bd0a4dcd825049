import { forwardAbort, type SignalLike } from '../../core/abort.js';
import { type Clock, systemClock } from '../../core/clock.js';
import type { Rate } from '../../platforms/profile.js';
import type { Link } from '../link.js';
import { Budget } from './budget.js';

/** A platform counts in real time, whatever a test does to its clock or an owner to the machine's. */
const REAL_TIME: Clock = { ...systemClock, now: () => performance.now() };
/** For this long after a stream's first words had no room, what room there is goes to such words. */
const FIRST_WORDS_AHEAD_MS = 1000;

/** Says that a request has ended. */
export type EndRequest = () => void;

/** Spends one adapter's `rate`. A final text waits its turn at the overall rate, and a stream's update goes at once or not at all. */
export class Pacer {
  readonly #link: Link;
  readonly #clock: Clock;
  readonly #overall: Budget;
  /** Least recently used first. Nothing waits for these, so they can go by the clock that paces the streams. */
  readonly #chats = new Map<string, Budget>();
  readonly #waiting = new Set<() => void>();
  #cancelTimer: (() => void) | undefined;
  #firstWordsAheadUntil = 0;

  constructor(link: Link, rate: Rate, clock: Clock) {
    this.#link = link;
    this.#clock = clock;
    this.#overall = new Budget(rate, REAL_TIME);
  }

  /** Whether a final text has to wait. */
  get isBusy(): boolean {
    return this.#waiting.size > 0 || this.#overall.waitMs > 0;
  }

  /** Counts a request, whether there is room for it or not. */
  spend(threadId: string): EndRequest {
    this.#chat(threadId)?.spend();
    return this.#overall.spend();
  }

  /** Counts a stream's update, unless it would leave less than half of a budget for final texts. */
  spendOnUpdate(threadId: string, isFirst: boolean): EndRequest | undefined {
    if (this.#chat(threadId)?.isHalfSpent) return undefined;
    if (!isFirst && REAL_TIME.now() < this.#firstWordsAheadUntil) return undefined;
    if (this.#waiting.size === 0 && !this.#overall.isHalfSpent) return this.spend(threadId);
    if (isFirst) this.#firstWordsAheadUntil = REAL_TIME.now() + FIRST_WORDS_AHEAD_MS;
    return undefined;
  }

  /** Counts a request once the earlier ones have gone and there is room. Rejects if `signal` aborts before that. */
  async spendInTurn(threadId: string, signal: SignalLike): Promise<EndRequest> {
    let unlink!: () => void;
    const endRequest = await new Promise<EndRequest>((resolve, reject) => {
      const go = () => resolve(this.#overall.spend());
      const abort = (reason: unknown) => {
        this.#waiting.delete(go);
        this.#letThrough();
        reject(reason);
      };
      this.#waiting.add(go);
      unlink = forwardAbort(signal, { abort });
      this.#letThrough();
    }).finally(unlink);
    this.#chat(threadId)?.spend();
    return endRequest;
  }

  #letThrough(): void {
    this.#cancelTimer?.();
    for (const go of this.#waiting) {
      const { waitMs } = this.#overall;
      if (waitMs > 0) {
        this.#cancelTimer = REAL_TIME.setTimeout(() => this.#letThrough(), waitMs);
        return;
      }
      this.#waiting.delete(go);
      go();
    }
  }

  #chat(threadId: string): Budget | undefined {
    const { adapter, profile } = this.#link;
    const rate = profile.edits && profile.rate && profile.rate.chat;
    if (!rate) return undefined;
    for (const [id, { used }] of this.#chats) {
      if (used > 0) break;
      this.#chats.delete(id);
    }
    const id = adapter.channelIdFromThreadId(threadId);
    const budget = this.#chats.get(id) ?? new Budget(typeof rate === 'function' ? rate(threadId) : rate, this.#clock);
    this.#chats.delete(id);
    this.#chats.set(id, budget);
    return budget;
  }
}

/** One for each adapter that has a rate. */
export function createPacers(links: Iterable<Link>, clock: Clock): Map<Link, Pacer> {
  return new Map(
    [...links].flatMap((link) => (link.profile.rate ? [[link, new Pacer(link, link.profile.rate, clock)]] : [])),
  );
}
