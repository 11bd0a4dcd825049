import { AsyncResource } from 'node:async_hooks';
import type { Interruption } from '../../../core/failure.js';
import type { Halt } from '../../stores/lanes.js';
import type { Agent } from '../agent.js';
import { AbandonedNotices } from '../approvals/abandoned.js';
import { endPauses } from '../chats/pauses.js';
import type { Runtime } from '../runtime.js';
import { CrashGuard } from './crash-guard.js';
import { Worker } from './worker.js';

/** The longest time between two sweeps. So a retry that a dead process had timed is late by no more than this. */
const SWEEP_MS = 60_000;
const PRUNE_BATCH = 1000;
/** By how much a timer and the clock may disagree before the clock counts as set back. */
const DRIFT_MS = 100;

/** Keeps a started engine's runs moving: wakes workers, releases what is due, ends pauses, closes notices and prunes. */
export class Scheduler {
  readonly #runtime: Runtime;
  readonly #notices: AbandonedNotices;
  readonly #workers = new Map<string, Worker>();
  readonly #idleWaiters = new Set<() => void>();
  #alarm: { at: number; setAt: number; cancel: () => void } | undefined;
  #sweeping: Promise<void> = Promise.resolve();
  #pruning: Promise<void> = Promise.resolve();
  readonly #startSweep = AsyncResource.bind((expectedNow?: number) => {
    this.#alarm = undefined;
    this.#sweeping = this.#sweeping.then(() => this.#sweep(expectedNow)).catch(() => {});
  });

  constructor(agents: readonly Agent[], runtime: Runtime) {
    this.#runtime = runtime;
    this.#notices = new AbandonedNotices(
      runtime,
      agents.map(({ name }) => name),
    );
    const guard = new CrashGuard();
    for (const agent of agents) {
      const worker = new Worker(agent, runtime, guard, (ending) => {
        if ('dueAt' in ending) this.setAlarm(ending.dueAt);
        if (ending.status === 'done' && (ending.skipped === 'cancelled' || ending.pausedIn)) this.#notices.close();
        this.#recheckIdle();
      });
      this.#workers.set(agent.name, worker);
    }
    this.#startSweep();
  }

  /** Has one agent's worker, or all of them, look for runs. */
  wake(agent?: string): void {
    if (agent) return this.#workers.get(agent)?.wake();
    for (const worker of this.#workers.values()) worker.wake({ forStaff: true });
    this.#recheckIdle();
  }

  /** Ends the attempts at runs that have been cancelled or silenced in the store. */
  halt(ids: string[], why: Halt): void {
    for (const worker of this.#workers.values()) worker.halt(ids, why);
    if (ids.length > 0 && why === 'cancelled') this.#notices.close();
    this.#recheckIdle();
  }

  async idle(): Promise<void> {
    const { directStore, stopping } = this.#runtime;
    // A sweep that finds something overdue starts another.
    for (let sweep; sweep !== this.#sweeping; ) await (sweep = this.#sweeping);
    while (!stopping.aborted) {
      const changed = new Promise<void>((resolve) => this.#idleWaiters.add(resolve));
      if (!(await directStore.busy([...this.#workers.keys()]))) return;
      await changed;
    }
  }

  /** Resolves once all that is under way has ended. Call it after `stopping` has aborted. */
  async drain(): Promise<void> {
    this.#alarm?.cancel();
    await Promise.all([this.#sweeping, this.#pruning, ...[...this.#workers.values()].map((worker) => worker.drain())]);
    await this.#notices.done;
    this.#recheckIdle();
  }

  /** Ends the attempts that are under way, and returns their runs' ids. */
  cutOff(reason: Interruption): string[] {
    this.#recheckIdle();
    return [...this.#workers.values()].flatMap((worker) => worker.cutOff(reason));
  }

  #recheckIdle(): void {
    for (const resolve of this.#idleWaiters) resolve();
    this.#idleWaiters.clear();
  }

  /** Has a sweep happen at this time, or sooner. */
  setAlarm(at: number): void {
    const { clock, stopping } = this.#runtime;
    const now = clock.now();
    const soonest = Math.min(at, now + SWEEP_MS);
    if (stopping.aborted || (this.#alarm && this.#alarm.at <= soonest)) return;
    const { setAt = now, cancel } = this.#alarm ?? {};
    cancel?.();
    if (soonest <= now || setAt > now) return this.#startSweep(setAt);
    this.#alarm = { at: soonest, setAt: now, cancel: clock.setTimeout(() => this.#startSweep(soonest), soonest - now) };
  }

  /** `expectedNow` is a time that has been reached, going by the timers. The first sweep has none. */
  async #sweep(expectedNow: number | undefined): Promise<void> {
    const { store, clock } = this.#runtime;
    const now = clock.now();
    // A clock that was set back would add the difference to each retry's wait.
    if (expectedNow === undefined) await store.hastenRetries(now, now);
    else if (now < expectedNow - DRIFT_MS) await store.hastenRetries(now, -1);
    this.setAlarm((await endPauses(this.#runtime)) ?? Infinity);
    const next = await store.release(clock.now());
    this.setAlarm(next ?? Infinity);
    this.wake();
    // For the runs that another process has cancelled, and the edits that have failed.
    this.#notices.close();
    // Not awaited, since a long prune must not delay the next release.
    this.#pruning = this.#pruning.then(() => this.#prune());
  }

  async #prune(): Promise<void> {
    const { directStore, clock, retentionMs, stopping, report } = this.#runtime;
    try {
      // In batches, so that messages are stored in between.
      while (
        !stopping.aborted &&
        (await directStore.prune(clock.now() - retentionMs, PRUNE_BATCH, clock.now())) === PRUNE_BATCH
      );
    } catch (cause) {
      report(new Error('Old runs could not be pruned. The next sweep tries again.', { cause }));
    }
  }
}
