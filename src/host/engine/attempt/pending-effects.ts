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
  readonly #effects: Promise<unknown>[] = [];

  /** Throws once closed. The attempt waits for the effect, so that it gets recorded. */
  async start<T>(work: () => Promise<T>): Promise<T> {
    this.closed.throwIfAborted();
    const effect = work();
    this.#effects.push(effect);
    return effect;
  }

  close(reason: unknown): void {
    this.closed.abort(reason);
  }

  abandon(reason: unknown): void {
    this.abandoned.abort(reason);
    this.close(reason);
  }

  /** Resolves once all have ended, or are abandoned. */
  async settled(): Promise<void> {
    if (this.#effects.length === 0 || this.abandoned.aborted) return;
    await new Promise<unknown>((resolve) => {
      this.abandoned.addEventListener('abort', () => resolve(undefined));
      void Promise.allSettled(this.#effects).then(resolve);
    });
  }
}
