import { forwardAbort } from '../../core/abort.js';
import type { Json } from '../../core/messages.js';
import type { ApprovalRecord, Claim } from '../stores/store.js';
import { Cutoff } from './cutoff.js';
import { persistently, type Runtime } from './runtime.js';

/** One go at a run: its journal, and the ways in which it can be cut short. */
export class Attempt {
  readonly claim: Claim;
  readonly runtime: Runtime;
  /** The approvals that it stopped for. A flag, because agent code and the AI SDK both catch throws. */
  readonly waitingFor: ApprovalRecord[] = [];
  /** Aborts when the agent's code should stop. */
  readonly over = new Cutoff();
  /** Aborts when even the sends under way are no longer waited for. */
  readonly failed = new Cutoff();
  readonly #effects: Promise<unknown>[] = [];
  #end?: (reason: unknown) => void;

  constructor(claim: Claim, runtime: Runtime) {
    this.claim = claim;
    this.runtime = runtime;
  }

  /** Runs the agent's code until it returns, throws, waits for an approval or runs out of time. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    const { clock, runTimeoutMs } = this.runtime;
    const cancel = clock.setTimeout(() => this.fail(new RunTimeoutError(runTimeoutMs)), runTimeoutMs);
    const unlink = forwardAbort(this.claim.lost, { abort: (reason) => this.fail(reason) });
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#end = (reason) => {
          this.over.abort(reason);
          reject(reason);
        };
        this.failed.throwIfAborted();
        work().then(resolve, reject);
      });
    } finally {
      this.over.abort(ATTEMPT_OVER);
      await this.#effectsSettled();
      cancel();
      unlink();
    }
  }

  /** Starts a send or a question, unless the attempt is over. The attempt outlasts it, so that it is recorded. */
  async effect<T>(work: () => Promise<T>): Promise<T> {
    this.over.throwIfAborted();
    const effect = work();
    this.#effects.push(effect);
    return effect;
  }

  fail(error: unknown): void {
    this.failed.abort(error);
    this.#end?.(error);
  }

  waitFor(approval: ApprovalRecord): never {
    this.waitingFor.push(approval);
    const reason = new Error('The run waits for an approval, and will be replayed once there is an answer.');
    this.#end?.(reason);
    throw reason;
  }

  recall(key: string): Json | undefined {
    return this.claim.journal.get(key);
  }

  async record(key: string, value: Json): Promise<void> {
    this.claim.journal.set(key, value);
    await persistently(this.runtime, () => this.runtime.store.record(this.claim.id, key, value));
  }

  #effectsSettled(): Promise<unknown> | undefined {
    if (this.#effects.length === 0 || this.failed.aborted) return undefined;
    return new Promise((resolve) => {
      this.failed.signal.addEventListener('abort', resolve);
      void Promise.allSettled(this.#effects).then(resolve);
    });
  }
}

const ATTEMPT_OVER = new Error('This attempt at the run is over.');

class RunTimeoutError extends Error {
  override readonly name = 'RunTimeoutError';

  constructor(timeoutMs: number) {
    super(`The run took longer than runTimeoutMs, ${timeoutMs} ms.`);
  }
}
