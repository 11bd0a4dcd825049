import { AsyncResource } from 'node:async_hooks';
import { Interruption } from '../../../core/failure.js';
import { asCancelled } from '../../stores/cancelling.js';
import type { Claim, Ending } from '../../stores/store.js';
import type { Agent } from '../agent.js';
import { Attempt } from '../attempt/attempt.js';
import { afterError, type Result } from '../attempt/execute.js';
import { DamagedError, isSoundRequest } from '../damage.js';
import { persistently, type Runtime } from '../runtime.js';
import type { CrashGuard } from './crash-guard.js';

/** Executes one agent's runs, `concurrency` at a time. It holds no run that it is not executing. */
export class Worker {
  readonly #agent: Agent;
  readonly #runtime: Runtime;
  readonly #guard: CrashGuard;
  readonly #onSettled: (ending: Ending) => void;
  readonly #running = new Set<Promise<void>>();
  readonly #attempts = new Set<Attempt>();
  /** Runs that were cancelled during the claim that is under way, and that it may bring. */
  readonly #cancelled = new Set<string>();
  #cutOff: Interruption | undefined;
  #claiming: Promise<void> | undefined;
  /** Whether the store may hold a run that the last claim did not see. */
  #stale = false;
  // A run must not inherit the async context of the webhook that woke the worker: adapters keep tokens there.
  readonly #startClaiming = AsyncResource.bind(() => this.#claim());

  constructor(agent: Agent, runtime: Runtime, guard: CrashGuard, onSettled: (ending: Ending) => void) {
    this.#agent = agent;
    this.#runtime = runtime;
    this.#guard = guard;
    this.#onSettled = onSettled;
  }

  wake(): void {
    this.#stale = true;
    if (this.#shouldClaim()) this.#claiming ??= this.#startClaiming();
  }

  /** Resolves once the runs under way have ended. Call it after `stopping` has aborted. */
  async drain(): Promise<void> {
    await this.#claiming;
    await Promise.all(this.#running);
  }

  /** Ends the attempts that are under way, and returns their runs' ids. */
  cutOff(reason: Interruption): string[] {
    this.#cutOff = reason;
    for (const attempt of this.#attempts) attempt.interrupt(reason);
    return [...this.#attempts].map(({ claim }) => claim.id);
  }

  cancel(ids: string[]): void {
    for (const attempt of this.#attempts) if (ids.includes(attempt.claim.id)) attempt.cancel();
    if (this.#claiming) for (const id of ids) this.#cancelled.add(id);
  }

  #shouldClaim(): boolean {
    return this.#stale && this.#running.size < this.#runtime.concurrency && !this.#runtime.stopping.aborted;
  }

  async #claim(): Promise<void> {
    const { store, concurrency } = this.#runtime;
    do {
      // Runs that end together free their places within one tick, and one claim should fill them all.
      await new Promise((resolve) => process.nextTick(resolve));
      if (!this.#shouldClaim()) break;
      this.#stale = false;
      const claim = () => store.claim(this.#agent.name, concurrency - this.#running.size);
      for (const claimed of await persistently(this.#runtime, claim).catch(() => [])) this.#start(claimed);
      this.#cancelled.clear();
    } while (this.#shouldClaim());
    this.#claiming = undefined;
  }

  #start(claim: Claim): void {
    const running = this.#execute(claim)
      // Only a stop during a store outage gets here. It was reported, and the run is redone after the restart.
      .catch(() => {})
      .then(() => {
        this.#running.delete(running);
        this.wake();
      });
    this.#running.add(running);
  }

  async #execute(claim: Claim): Promise<void> {
    const { ending, cause } = await this.#attempt(claim);
    const settled = await persistently(this.#runtime, () => claim.settle(ending));
    if (settled && ending.status === 'failed') {
      const message = `Agent "${this.#agent.name}": run ${claim.id} failed on attempt ${ending.attempts}. To see why: chatlane runs show ${claim.id}`;
      this.#runtime.report(Object.assign(new Error(message, { cause }), { runId: claim.id }));
    }
    this.#onSettled(ending);
  }

  async #attempt(claim: Claim): Promise<Result> {
    const { attempts } = claim;
    const { clock } = this.#runtime;
    if (claim.cancelled || this.#cancelled.has(claim.id))
      return { ending: asCancelled({ now: clock.now(), attempts }) };
    if (!isSoundRequest(claim.request)) {
      const cause = new DamagedError('request');
      return { ending: afterError(cause, clock.now(), attempts + 1), cause };
    }
    const attempt = new Attempt(claim, this.#runtime);
    if (this.#cutOff) attempt.interrupt(this.#cutOff);
    this.#attempts.add(attempt);
    const result = await this.#make(attempt).finally(() => this.#attempts.delete(attempt));
    result.ending.timeline = attempt.timeline.toJson();
    return result;
  }

  async #make(attempt: Attempt): Promise<Result> {
    const { attempts, interruptions } = attempt.claim;
    const { clock } = this.#runtime;
    try {
      const result = await this.#guard.execute(this.#agent, attempt);
      return attempt.halted === 'cancelled' ? { ending: asCancelled(result.ending) } : result;
    } catch (cause) {
      const now = clock.now();
      if (attempt.halted === 'cancelled') return { ending: asCancelled({ now, attempts }) };
      if (!(cause instanceof Interruption)) return { ending: afterError(cause, now, attempts + 1), cause };
      // The next attempt may begin at once, and must know what this one has sent.
      await attempt.recorded();
      return { ending: { status: 'queued', now, dueAt: now, attempts, interruptions } };
    }
  }
}
