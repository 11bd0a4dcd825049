import { forwardAbort } from '../../../core/abort.js';
import { Interruption } from '../../../core/failure.js';
import type { Json } from '../../../core/messages.js';
import type { ApprovalRecord, Claim } from '../../stores/store.js';
import { judge, TRIES } from '../queue/retry-policy.js';
import type { ShownReply } from '../replies/posted-reply.js';
import { persistently, type Runtime } from '../runtime.js';
import { Leash } from './pending-effects.js';
import { type Happening, Timeline } from './timeline.js';

/** How long after a timeout or a cancellation the steps may go on, to apologize say. */
const GRACE_MS = 10_000;

const WORK = /^(sent:|model-|tool-)|:once:/;
const NO_PROGRESS = /:step:|~/;

/** One go at a run: its journal, and the ways in which it can be cut short. */
export class Attempt {
  readonly claim: Claim;
  readonly runtime: Runtime;
  /** The approvals that it stopped for. A flag, because agent code catches throws. */
  readonly waitingFor: ApprovalRecord[] = [];
  readonly agent = new Leash();
  /** Longer than the agent's, so that the steps can answer its timeout. */
  readonly steps = new Leash();
  /** The replies that it has come to, by their keys. */
  readonly shown = new Map<string, ShownReply>();
  readonly timeline: Timeline;
  /** Its own taint, and that of what it has read. */
  readonly taint: string[];
  /** Which attempt at the run it is, from 1. Deaths of the process count, so it is set as the attempt begins. */
  number = 0;
  #cancelled: Error | undefined;
  readonly #sends: Promise<void>[] = [];
  #caughtUp: Promise<void> | undefined;
  #windUp?: () => void;
  #cut?: (reason: unknown) => void;
  #abandon?: (reason: unknown) => void;
  /** Why the run was taken from this attempt. */
  #taken: unknown;
  readonly #writes: Promise<unknown>[] = [];

  constructor(claim: Claim, runtime: Runtime) {
    this.claim = claim;
    this.runtime = runtime;
    this.timeline = new Timeline(claim.timeline);
    this.taint = [...claim.request.taint];
  }

  get halted(): 'waiting' | 'cancelled' | undefined {
    if (this.#cancelled) return 'cancelled';
    return this.waitingFor.length > 0 ? 'waiting' : undefined;
  }

  /** How much of the agent's own work is on record. A reply in other words is no more of it. */
  get progress(): number {
    const done = [...this.claim.journal].filter(([key, value]) => value && WORK.test(key) && !NO_PROGRESS.test(key));
    return done.length;
  }

  /** Runs the steps until they return, throw or run out of time. `cut` makes the one that is at work throw. */
  async run(work: () => Promise<void>, cut: (reason: unknown) => void): Promise<void> {
    const { clock, runTimeoutMs } = this.runtime;
    let abandon!: (error: unknown) => void;
    let cancel = clock.setTimeout(() => {
      const error = new RunTimeoutError(runTimeoutMs);
      cancel = clock.setTimeout(() => abandon(error), GRACE_MS);
      this.agent.fail(error);
      cut(error);
    }, runTimeoutMs);
    let unlink = () => {};
    this.#cut = cut;
    try {
      await new Promise<void>((resolve, reject) => {
        abandon = (error) => {
          this.agent.fail(error);
          this.steps.fail(error);
          reject(error);
          cut(error);
        };
        this.#abandon = abandon;
        this.#windUp = () => {
          cancel();
          cancel = clock.setTimeout(resolve, GRACE_MS);
          for (const leash of [this.agent, this.steps]) leash.fail(this.#cancelled);
          cut(this.#cancelled);
        };
        unlink = forwardAbort(this.claim.lost, { abort: (reason) => this.interrupt(reason) });
        if (this.#taken) return abandon(this.#taken);
        work().then(resolve, reject);
      });
    } finally {
      this.#end(ATTEMPT_OVER);
      await this.agent.settled();
      await this.steps.settled();
      cancel();
      unlink();
      this.#abandon = undefined;
      this.#windUp = undefined;
    }
  }

  /** Ends it at once, whatever its code is doing, or keeps it from beginning. */
  interrupt(reason: unknown): void {
    this.#taken ??= reason;
    this.#abandon?.(reason);
  }

  /** Lets nothing more begin. A post that is on its way is waited for, so that it is remembered and nothing overtakes it. */
  cancel(): void {
    if (this.#cancelled) return;
    this.#cancelled = new Error('The run was cancelled.');
    this.#end(this.#cancelled);
    // A turn of the event loop later, the code has taken note of that post.
    void Promise.allSettled(this.#sends).then(() => setImmediate(() => this.#windUp?.()));
  }

  throwIfCancelled(): void {
    if (this.#cancelled) throw this.#cancelled;
  }

  /** Learns whether another process has cancelled the run. Calls resolve in their order, and so sends keep theirs. */
  catchUp(): Promise<void> | undefined {
    const { catchUp } = this.claim;
    return catchUp && (this.#caughtUp = Promise.all([this.#caughtUp, catchUp()]).then(() => {}));
  }

  /** Makes a send, unless the run is cancelled. */
  async send(out: () => Promise<void>): Promise<void> {
    if (this.claim.catchUp) await this.catchUp();
    this.throwIfCancelled();
    const sending = out();
    this.#sends.push(sending);
    await sending;
  }

  waitFor(approval: ApprovalRecord): never {
    const reason = new Error('The run waits for an approval, and will be replayed once there is an answer.');
    if (this.waitingFor.push(approval) === 1) this.#cut?.(reason);
    this.#end(reason);
    throw reason;
  }

  willRetry(error: unknown): boolean {
    return judge(this, error).delayMs !== undefined;
  }

  note(happening: Happening, key?: string, replayed?: boolean): void {
    this.timeline.note(happening, this.runtime.clock.now(), key, replayed);
  }

  /** Tells the owner of something that does not fail the run. `problem` goes on from "run <id>". */
  report(problem: string, cause?: unknown): void {
    if (this.#cancelled) return;
    const { id: runId, request } = this.claim;
    const error = new Error(`Agent "${request.agent}": run ${runId} ${problem}.`, cause === undefined ? {} : { cause });
    this.runtime.report(Object.assign(error, { runId }));
  }

  recall(key: string): Json | undefined {
    return this.claim.journal.get(key);
  }

  async record(key: string, value: Json): Promise<void> {
    // What it did is still worth recording. But the count of tries may be another process's by now.
    if (key === TRIES && this.#taken instanceof Interruption) throw this.#taken;
    this.claim.journal.set(key, value);
    const write = persistently(this.runtime, () => this.runtime.store.record(this.claim.id, key, value));
    this.#writes.push(write);
    await write;
  }

  /** Resolves once nothing is on its way to the journal. */
  async recorded(): Promise<void> {
    await Promise.allSettled(this.#writes);
  }

  #end(reason: unknown): void {
    this.agent.over.abort(reason);
    this.steps.over.abort(reason);
  }
}

export const ATTEMPT_OVER = new Error('This attempt at the run is over.');

export class RunTimeoutError extends Error {
  override readonly name = 'RunTimeoutError';

  constructor(timeoutMs: number) {
    super(`The run took longer than runTimeoutMs, ${timeoutMs} ms.`);
  }
}
