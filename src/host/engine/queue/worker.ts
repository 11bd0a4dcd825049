import { AsyncResource } from 'node:async_hooks';
import type { Interruption } from '../../../core/failure.js';
import type { Claim } from '../../stores/claims.js';
import type { ClaimFilter } from '../../stores/driver.js';
import type { Ending } from '../../stores/endings.js';
import type { Halt } from '../../stores/lanes.js';
import { STAFF } from '../../stores/ranks.js';
import type { Agent } from '../agent.js';
import { Attempt } from '../attempt/attempt.js';
import { execute } from '../attempt/execute.js';
import type { Runtime } from '../runtime.js';
import type { CrashGuard } from './crash-guard.js';

type Held = { attempt?: Attempt; settled?: Promise<void> };
type Wanted = ClaimFilter & { limit: number; looksFor: 'any' | 'others' | 'staff' };

/**
 * Takes one agent's runs from the queue, `concurrency` at a time. It claims no run before it can execute it.
 * A run that waits for its platform's rate lends its place to the runs of other platforms.
 * Staff's words do not wait for a place that the bot holds.
 */
export class Worker {
  readonly #agent: Agent;
  readonly #runtime: Runtime;
  readonly #guard: CrashGuard;
  readonly #onSettled: (ending: Ending) => void;
  /** The runs that are claimed, until their endings are stored. */
  readonly #running = new Set<Held>();
  /** How many of them have an attempt under way. */
  #executing = 0;
  readonly #rateWaits = new Set<{ claim: Claim }>();
  /** The runs that were halted while a claim was under way. That claim may still return them. */
  readonly #halted = new Map<string, Halt>();
  #cutOff: Interruption | undefined;
  #claiming: Promise<void> | undefined;
  /** Whether the store may hold runs that can start: any at all, any that the lent places are for, and staff's. */
  #mayFind = { any: false, others: false, staff: false };
  // A run must not inherit the async context of the webhook that woke the worker: adapters keep tokens there.
  readonly #startClaiming = AsyncResource.bind(() => this.#claim());

  constructor(agent: Agent, runtime: Runtime, guard: CrashGuard, onSettled: (ending: Ending) => void) {
    this.#agent = agent;
    this.#runtime = runtime;
    this.#guard = guard;
    this.#onSettled = onSettled;
  }

  wake({ forStaff = false } = {}): void {
    this.#mayFind.staff ||= forStaff;
    this.#mayFind.any = this.#mayFind.others = true;
    this.#fillPlaces();
  }

  /** Resolves once the runs under way have ended. Call it after `stopping` has aborted. */
  async drain(): Promise<void> {
    await this.#claiming;
    await Promise.all([...this.#running].flatMap(({ settled }) => settled ?? []));
  }

  /** Ends the attempts that are under way, and returns their runs' ids. */
  cutOff(reason: Interruption): string[] {
    this.#cutOff = reason;
    for (const attempt of this.#attempts) attempt.interrupt(reason);
    return this.#attempts.map(({ claim }) => claim.id);
  }

  halt(ids: string[], why: Halt): void {
    for (const attempt of this.#attempts) if (ids.includes(attempt.claim.id)) attempt.halt(why);
    if (this.#claiming) for (const id of ids) if (this.#halted.get(id) !== 'cancelled') this.#halted.set(id, why);
  }

  get #attempts(): Attempt[] {
    return [...this.#running].flatMap(({ attempt }) => attempt ?? []);
  }

  #fillPlaces(): void {
    if (!this.#claiming && this.#wanted()) this.#claiming = this.#startClaiming();
  }

  /** How many runs to claim now, if any, and which. */
  #wanted(): Wanted | undefined {
    const { concurrency } = this.#runtime;
    // The next runs are claimed while the last ones' endings are stored, but endings that are held up must not pile up.
    const free = Math.min(concurrency - this.#executing, 2 * concurrency - this.#running.size);
    if (this.#runtime.stopping.aborted || !this.#mayFind.any) return undefined;
    if (free > 0) return { limit: free, looksFor: 'any' };
    const forStaff =
      this.#mayFind.staff && concurrency - this.#attempts.filter(({ claim }) => claim.request.say).length;
    if (forStaff && forStaff > 0) return { limit: forStaff, maxRank: STAFF, looksFor: 'staff' };
    if (!this.#mayFind.others || this.#rateWaits.size === 0) return undefined;
    const waiting = [...new Set([...this.#rateWaits].map(({ claim }) => claim))];
    const except = [...new Set(waiting.map(({ request }) => request.input.adapter))];
    return free + waiting.length > 0 ? { limit: free + waiting.length, except, looksFor: 'others' } : undefined;
  }

  async #claim(): Promise<void> {
    const { store, clock } = this.#runtime;
    for (;;) {
      // Runs that end together free their places within one tick, and one claim should fill them all.
      await new Promise((resolve) => process.nextTick(resolve));
      const wanted = this.#wanted();
      if (!wanted) break;
      const { limit, looksFor } = wanted;
      this.#mayFind[looksFor] = false;
      const claims = await store.claim(this.#agent.name, limit, clock.now(), wanted).catch(() => []);
      if (claims.length === limit) this.#mayFind[looksFor] = true;
      for (const claim of claims) {
        const held: Held = {};
        this.#running.add(held);
        held.settled = this.#execute(claim, held);
      }
      this.#halted.clear();
      // The turns that came with a claim are only for a step that asks at once: someone may be erased later.
      setImmediate(() => {
        for (const claim of claims) claim.turns = undefined;
      });
      if (!this.#wanted()) break;
    }
    this.#claiming = undefined;
  }

  #lendPlace(claim: Claim, until: Promise<unknown>): void {
    const wait = { claim };
    const end = () => {
      this.#rateWaits.delete(wait);
      // Its platform's runs were left out of the last look.
      const { adapter } = claim.request.input;
      if (![...this.#rateWaits].some((other) => other.claim.request.input.adapter === adapter))
        this.#mayFind.others = true;
    };
    this.#rateWaits.add(wait);
    until.then(end, end);
    this.#fillPlaces();
  }

  async #execute(claim: Claim, held: Held): Promise<void> {
    const { store, report } = this.#runtime;
    held.attempt = new Attempt(claim, this.#runtime, (waiting) => this.#lendPlace(claim, waiting));
    const halt = claim.cancelled ? 'cancelled' : this.#halted.get(claim.id);
    if (halt) held.attempt.halt(halt);
    if (this.#cutOff) held.attempt.interrupt(this.#cutOff);
    this.#executing++;
    const ending = await execute(this.#agent, held.attempt, this.#guard);
    this.#executing--;
    held.attempt = undefined;

    const settling = store.settle(claim, ending);
    this.#fillPlaces();
    try {
      if ((await settling) && ending.status === 'failed') {
        const message = `Agent "${this.#agent.name}": run ${claim.id} failed on attempt ${ending.attempts}. To see why: chatlane runs show ${claim.id}`;
        report(Object.assign(new Error(message, { cause: ending.cause }), { runId: claim.id }));
      }
      this.#runtime.followers.changed(claim.request.address);
      this.#onSettled(ending);
    } catch {
      // Only a stop during a store outage gets here. It was reported, and the run is redone after the restart.
    }
    this.#running.delete(held);
    this.#fillPlaces();
  }
}
