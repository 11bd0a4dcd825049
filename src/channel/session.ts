import { setMaxListeners } from 'node:events';
import { type Clock, systemClock } from '../core/clock.js';
import type { ChannelHost } from '../core/host.js';

/** A message or a send. `abandon` settles its promise early. */
type InFlight = { abandon?: () => void };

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
  readonly #inFlight = new Set<InFlight>();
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
      const entry: InFlight = { abandon: () => resolve(giveUp()) };
      this.#inFlight.add(entry);
      work.then(
        (result) => this.#finish(entry, resolve, result),
        (error: unknown) => this.#finish(entry, reject, error),
      );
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
    for (const { abandon } of this.#inFlight) abandon?.();
  }

  #finish<T>(entry: InFlight, settle: (result: T) => void, result: T): void {
    settle(result);
    // A busy Set keeps its deleted entries alive until a full garbage collection, and this one would keep the whole message.
    entry.abandon = undefined;
    this.#inFlight.delete(entry);
    if (this.#inFlight.size === 0) this.#onDrained?.();
  }
}
