import { Cutoff } from './cutoff.js';

/** Holds the sends and questions of an attempt's agent, or of its steps, and can cut them off. */
export class Leash {
  /** Aborts when the code should stop, and may start nothing more. */
  readonly over = new Cutoff();
  /** Aborts when even what is under way is no longer waited for. */
  readonly failed = new Cutoff();
  /** Whether the code has tried to send anything. */
  triedToSend = false;
  readonly #effects: Promise<unknown>[] = [];

  /** Starts a send or a question, unless it is over. The attempt outlasts it, so that it is recorded. */
  async effect<T>(work: () => Promise<T>): Promise<T> {
    this.over.throwIfAborted();
    const effect = work();
    this.#effects.push(effect);
    return effect;
  }

  fail(error: unknown): void {
    this.failed.abort(error);
    this.over.abort(error);
  }

  settled(): Promise<unknown> | undefined {
    if (this.#effects.length === 0 || this.failed.aborted) return undefined;
    return new Promise((resolve) => {
      this.failed.signal.addEventListener('abort', resolve);
      void Promise.allSettled(this.#effects).then(resolve);
    });
  }
}
