import { setMaxListeners } from 'node:events';
import { type Clock, systemClock } from '../core/clock.js';
import type { ChannelHost } from '../core/host.js';

/** What a channel has from one start to its stop: the host, and the messages and sends in flight. */
export class Session {
  readonly host: ChannelHost;
  readonly clock: Clock;
  readonly #stopping = new AbortController();
  readonly #abandoned = new AbortController();
  /** Aborts when `stop()` begins to wait for the work in flight. */
  readonly stopping: AbortSignal = this.#stopping.signal;
  /** Aborts when `stop()` no longer waits for it. */
  readonly abandoned: AbortSignal = this.#abandoned.signal;
  /** For each message or send, a function that settles its promise early. */
  readonly #inFlight = new Set<() => void>();
  #onDrained?: () => void;

  constructor(host: ChannelHost) {
    this.host = host;
    this.clock = host.clock ?? systemClock;
    // Every waiting message and send listens to them.
    setMaxListeners(0, this.stopping, this.abandoned);
  }

  /** Makes `drain` wait for `work`. If the session is abandoned first, the result is `giveUp`'s. */
  track<T>(work: Promise<T>, giveUp: () => T | Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const abandon = () => resolve(giveUp());
      const finish =
        <Result>(settle: (result: Result) => void) =>
        (result: Result) => {
          settle(result);
          this.#inFlight.delete(abandon);
          if (this.#inFlight.size === 0) this.#onDrained?.();
        };
      this.#inFlight.add(abandon);
      work.then(finish(resolve), finish(reject));
    });
  }

  drain(): Promise<void> {
    this.#stopping.abort();
    return new Promise((resolve) => {
      this.#onDrained = resolve;
      if (this.#inFlight.size === 0) resolve();
    });
  }

  abandon(): void {
    this.#abandoned.abort();
    for (const abandon of this.#inFlight) abandon();
  }
}
