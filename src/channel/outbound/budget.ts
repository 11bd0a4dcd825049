import { forwardAbort, type SignalLike } from '../../core/abort.js';
import type { Clock } from '../../core/clock.js';
import type { Rate } from '../../platforms/profile.js';

/** Says that a request has ended. */
export type EndRequest = () => void;

/** The requests of the last `perMs`, oldest first. A token bucket or a fixed window would let twice the rate into such a span. */
export class Budget {
  readonly #requests = new Set<{ at: number }>();
  readonly #rate: Rate;
  readonly #clock: Clock;
  #waiting = new Set<() => void>();
  #cancelTimer: (() => void) | undefined;

  constructor(rate: Rate, clock: Clock) {
    this.#rate = rate;
    this.#clock = clock;
  }

  get used(): number {
    const now = this.#clock.now();
    for (const request of this.#requests) {
      // One from the future was made before the clock was set back.
      if (request.at <= now && now - request.at < this.#rate.perMs) break;
      this.#requests.delete(request);
    }
    return this.#requests.size;
  }

  get isIdle(): boolean {
    return this.#waiting.size === 0 && this.used === 0;
  }

  /** Whether less than half is spent, and no request waits. */
  get hasSpare(): boolean {
    return this.#waiting.size === 0 && this.used < this.#rate.posts / 2;
  }

  /** Whether a request has to wait. */
  get isBusy(): boolean {
    return this.#waiting.size > 0 || this.used >= this.#rate.posts;
  }

  /** Counts a request. Call the result when it has ended, since the platform may have counted it as late as that. */
  spend(): EndRequest {
    const request = { at: this.#clock.now() };
    this.#requests.add(request);
    return () => {
      this.#requests.delete(request);
      request.at = this.#clock.now();
      this.#requests.add(request);
    };
  }

  /** Counts a request once there is room, after the earlier ones unless it `goesFirst`. Rejects if `signal` aborts before that. */
  spendInTurn(signal: SignalLike, goesFirst = false): Promise<EndRequest> {
    let unlink!: () => void;
    return new Promise<EndRequest>((resolve, reject) => {
      const go = () => resolve(this.spend());
      const abort = (reason: unknown) => {
        this.#waiting.delete(go);
        this.#letThrough();
        reject(reason);
      };
      this.#waiting = goesFirst ? new Set([go, ...this.#waiting]) : this.#waiting.add(go);
      unlink = forwardAbort(signal, { abort });
      this.#letThrough();
    }).finally(unlink);
  }

  #letThrough(): void {
    this.#cancelTimer?.();
    for (const go of this.#waiting) {
      if (this.used >= this.#rate.posts) {
        const [oldest] = this.#requests;
        const waitMs = Math.max(1, Math.ceil((oldest?.at ?? 0) + this.#rate.perMs - this.#clock.now()));
        this.#cancelTimer = this.#clock.setTimeout(() => this.#letThrough(), waitMs);
        return;
      }
      this.#waiting.delete(go);
      go();
    }
  }
}
