import { LazyAbort } from '../../../core/abort.js';

/** The sends, questions and `once` calls that an attempt's agent, or its steps, have started. */
export class PendingEffects {
  /** Aborts when the code should stop. It may then start nothing more. */
  readonly closed = new LazyAbort();
  /** Aborts when even the effects under way are no longer waited for. */
  readonly abandoned = new LazyAbort();
  triedToSend = false;
  /** Whether an outbound step has dropped one of the sends. */
  hadSendDropped = false;
  #underWay = 0;
  #onSettled: (() => void) | undefined;

  /** Throws once closed. The attempt waits for the effect, so that it gets recorded. */
  async start<T>(work: () => Promise<T>): Promise<T> {
    this.closed.throwIfAborted();
    this.#underWay++;
    try {
      return await work();
    } finally {
      if (--this.#underWay === 0) this.#onSettled?.();
    }
  }

  abandon(reason: unknown): void {
    this.abandoned.abort(reason);
    this.closed.abort(reason);
    this.#onSettled?.();
  }

  /** Resolves once all have ended, or are abandoned. Nothing if that is so already. */
  settled(): Promise<void> | undefined {
    if (this.#underWay === 0 || this.abandoned.aborted) return undefined;
    return new Promise((resolve) => (this.#onSettled = resolve));
  }
}
