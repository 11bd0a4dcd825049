import type { ConversationMessage } from '../../../core/run.js';
import type { Attempt } from './attempt.js';
import type { Entry } from './journal.js';
import type { PendingEffects } from './pending-effects.js';

/**
 * The record that a tool call or a `once` has begun. A replay that finds it, and no result, knows that the work was
 * cut off. Work that is `repeatable` leaves none.
 */
export class StartMark {
  readonly position: string;
  /** Messages that a model is to see behind the result of this work. */
  readonly brought: ConversationMessage[] = [];
  readonly #attempt: Attempt;
  readonly #entry: Entry<number | null> | undefined;
  #questions = 0;
  #waiting: { cause: unknown } | undefined;

  constructor(attempt: Attempt, position: string, repeatable = false) {
    this.position = position;
    this.#attempt = attempt;
    this.#entry = repeatable ? undefined : attempt.journal.entry('begun', position);
  }

  get isSet(): boolean {
    return typeof this.#entry?.read() === 'number';
  }

  /** Whether the run has failed for good and been retried since it was set. */
  get isFromBeforeRetry(): boolean {
    return this.#entry?.read() !== this.#attempt.journal.timesFailed;
  }

  /** Throws if the work may not begin after all: the attempt has ended meanwhile, or another worker has the run. */
  async set(effects: PendingEffects): Promise<void> {
    const { closed } = effects;
    await this.#write();
    if (effects === this.#attempt.agentEffects) await this.#attempt.catchUp();
    if (closed.aborted) await this.clear();
    closed.throwIfAborted();
    this.#attempt.beginWork(this);
  }

  /** Says that the work has ended, and that all of it is on record that will be. */
  end(): void {
    this.#attempt.endWork(this);
  }

  async clear(): Promise<void> {
    if (this.isSet) await this.#entry?.write(null);
  }

  /** Work that waits runs again from its top. So the mark is cleared before the question is asked, and set once it is answered. */
  async clearDuring<T>(ask: () => Promise<T>): Promise<T> {
    const attempt = this.#attempt;
    this.#questions++;
    await this.clear();
    try {
      return await ask();
    } catch (cause) {
      if (attempt.halted || cause === attempt.noticeFailure) this.#waiting = { cause };
      throw cause;
    } finally {
      if (--this.#questions === 0 && !this.#waiting) await this.#write();
    }
  }

  get isWaiting(): boolean {
    return this.#waiting !== undefined;
  }

  /** For work that has returned, since it may have caught the throw that told it to wait. */
  throwIfWaiting(): void {
    if (this.#waiting) throw this.#waiting.cause;
  }

  async #write(): Promise<void> {
    try {
      await this.#entry?.write(this.#attempt.journal.timesFailed);
    } catch (error) {
      // The run may be another worker's by now, so code that catches this must not go on either.
      this.#attempt.interrupt(error);
      throw error;
    }
  }
}
