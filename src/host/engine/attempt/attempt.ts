import { once } from 'node:events';
import { forwardAbort } from '../../../core/abort.js';
import type { ToolMiddleware } from '../../../pipeline/around-tool.js';
import type { ApprovalRecord } from '../../stores/approvals.js';
import type { Claim } from '../../stores/claims.js';
import type { Halt } from '../../stores/lanes.js';
import { type HalfReply, MessageLog } from '../replies/message-log.js';
import type { PostedReply } from '../replies/posted-reply.js';
import type { StreamUpdates } from '../replies/stream-updates.js';
import type { Runtime } from '../runtime.js';
import { type Entry, Journal } from './journal.js';
import { PendingEffects } from './pending-effects.js';
import { Timeline } from './timeline.js';

/** How long the steps may go on after a timeout or a cancellation, to apologize for example. */
const GRACE_MS = 10_000;

export const ATTEMPT_OVER = new Error('This attempt at the run is over.');

export class RunTimeoutError extends Error {
  override readonly name = 'RunTimeoutError';
}

/** How to end the steps while they run. */
interface Running {
  /** Makes the step that is at work throw. */
  throwInStep(reason: unknown): void;
  /** The same, and the steps above it get `GRACE_MS` to return. */
  windDown(reason: unknown): void;
  /** The same, and nothing is waited for. */
  abandon(reason: unknown): void;
}

/** One try at executing a run: its state, and the ways in which it can be cut short. */
export class Attempt {
  readonly claim: Claim;
  readonly runtime: Runtime;
  readonly journal: Journal;
  readonly timeline: Timeline;
  readonly messages: MessageLog;
  /** Hears of each wait for a platform's rate. */
  readonly onRateWait: (waiting: Promise<unknown>) => void;
  readonly agentEffects = new PendingEffects();
  /** Apart from the agent's, so that a step can still send after the agent has timed out. */
  readonly stepEffects = new PendingEffects();
  /** The replies that it has sent or replayed, by position. */
  readonly replies = new Map<string, PostedReply>();
  /** What the steps have put around tool calls, outermost first. */
  readonly aroundTool: ToolMiddleware[] = [];
  /** The request's taint, and that of what the run has read since. */
  readonly taint: string[] = [];
  /** The approvals that it stopped for. Kept here, since agent code may catch the throw. */
  readonly waitingFor: ApprovalRecord[] = [];
  /** Which attempt at the run it is, from 1. The crash guard adds the deaths that count. */
  number: number;
  /** Whether its message answers another run's question. */
  isAnswer = false;
  halfReply: HalfReply | undefined;
  /** Why a send is owed. The attempt fails with it, even if code has caught it. */
  sendFailure: { cause: unknown } | undefined;
  /** Why an approval's notice could not be sent. It ends the attempt, also when it is thrown inside a tool. */
  noticeFailure: unknown;
  /** Set once it has shown the typing indicator. Resolves when those calls have ended. */
  typing: Promise<void> | undefined;
  /** The latest status that it has shown with the indicator, which stays when that is renewed. */
  status: string | undefined;
  /** Keeps its temporary message up to date, once a step has shown one. */
  temporary: StreamUpdates | undefined;
  /** For an agent that begins tool calls by itself. Resolves once those that have begun are known. */
  findWork: (() => Promise<unknown>) | undefined;
  /** Why the run was taken from this attempt, if it was. */
  interruptedBy: unknown;
  #cancelled: Error | undefined;
  #paused: Error | undefined;
  /** The tool calls and `once`s that have begun and have no outcome on record. A pause lets them finish. */
  readonly #work = new Set<object>();
  #running: Running | undefined;
  readonly #sends: Promise<unknown>[] = [];
  #caughtUp: Promise<unknown> | undefined;

  constructor(claim: Claim, runtime: Runtime, onRateWait: Attempt['onRateWait']) {
    this.claim = claim;
    this.runtime = runtime;
    this.journal = new Journal(claim, runtime.store);
    this.timeline = new Timeline(claim.timeline, runtime.clock);
    this.messages = new MessageLog(claim, runtime);
    this.onRateWait = onRateWait;
    this.number = claim.attempts + 1;
    this.halfReply = this.messages.halfReply;
  }

  /** Why a step has ended the agent early, if one has. */
  get ended(): Entry<string> {
    return this.journal.entry('ended');
  }

  get halted(): Halt | 'waiting' | undefined {
    if (this.#cancelled) return 'cancelled';
    if (this.#paused) return 'paused';
    return this.waitingFor.length > 0 ? 'waiting' : undefined;
  }

  /** Whether a chat is the one that the run came from. */
  isSource(channel: string, address: string): boolean {
    return channel === this.claim.request.channel && address === this.claim.request.address;
  }

  /** Whether it needs an approval to write to a chat. A tainted run writes freely only to its source and the default address. */
  isGated(channel: string, address: string): boolean {
    const isDefault = address === this.runtime.channels.get(channel)?.defaultAddress;
    return this.taint.length > 0 && !this.isSource(channel, address) && !isDefault;
  }

  addTaint(sources: readonly string[]): void {
    for (const source of sources) if (!this.taint.includes(source)) this.taint.push(source);
  }

  /** Runs the steps until they return, throw or run out of time, and then waits for what they started. */
  async run(steps: () => Promise<void>, throwInStep: Running['throwInStep']): Promise<void> {
    const { clock, runTimeoutMs } = this.runtime;
    const unlink = forwardAbort(this.claim.job?.lost, { abort: (reason) => this.interrupt(reason) });
    let cancelTimer = clock.setTimeout(() => {
      const error = new RunTimeoutError(`The run took longer than runTimeoutMs, ${runTimeoutMs} ms.`);
      cancelTimer = clock.setTimeout(() => this.#running?.abandon(error), GRACE_MS);
      this.agentEffects.abandon(error);
      throwInStep(error);
    }, runTimeoutMs);
    const abandonEffects = (reason: unknown) => {
      this.agentEffects.abandon(reason);
      this.stepEffects.abandon(reason);
      throwInStep(reason);
    };

    try {
      await new Promise<void>((resolve, reject) => {
        this.#running = {
          throwInStep,
          windDown(reason) {
            cancelTimer();
            cancelTimer = clock.setTimeout(resolve, GRACE_MS);
            abandonEffects(reason);
          },
          abandon(reason) {
            reject(reason);
            abandonEffects(reason);
          },
        };
        if (this.interruptedBy) this.#running.abandon(this.interruptedBy);
        else steps().then(resolve, reject);
      });
    } finally {
      this.#close(ATTEMPT_OVER);
      for (const effects of [this.agentEffects, this.stepEffects]) {
        const settling = effects.settled();
        if (settling) await settling;
      }
      cancelTimer();
      unlink();
      this.#running = undefined;
    }
  }

  /** Ends the attempt at once, whatever its code is doing, or keeps it from beginning. */
  interrupt(reason: unknown): void {
    this.interruptedBy ??= reason;
    this.#running?.abandon(reason);
  }

  /** Lets nothing more begin. A pass that only skips a paused message goes on. */
  halt(why: Halt): void {
    if (why === 'cancelled' && !this.#cancelled)
      this.#windDown((this.#cancelled = new Error('The run was cancelled.')));
    if (why !== 'paused' || this.claim.paused || this.isSilenced) return;
    this.#paused = new Error('The chat was paused.');
    const search = {};
    this.beginWork(search);
    if (this.findWork) void this.findWork().then(() => this.endWork(search));
    else this.endWork(search);
  }

  /** Whether it may send nothing more. */
  get isSilenced(): boolean {
    return (this.#cancelled ?? this.#paused) !== undefined;
  }

  throwIfSilenced(): void {
    if (this.isSilenced) throw this.#cancelled ?? this.#paused;
  }

  /** For new work in a silenced attempt. It throws only once the work under way has finished, which it would otherwise cut off. */
  async refuseWork(): Promise<void> {
    const { closed } = this.agentEffects;
    if (!closed.aborted) await once(closed.signal, 'abort');
    this.throwIfSilenced();
  }

  beginWork(work: object): void {
    this.#work.add(work);
  }

  endWork(work: object): void {
    if (this.#work.delete(work) && this.#work.size === 0 && this.#paused) this.#windDown(this.#paused);
  }

  /** Ends the attempt until an approval is decided, or a question answered. */
  waitFor(approval: ApprovalRecord): never {
    const reason = new Error('The run waits for a person, and will be replayed once there is an answer.');
    if (this.waitingFor.push(approval) === 1) this.#running?.throwInStep(reason);
    this.#close(reason);
    throw reason;
  }

  /** Resolves once it has heard whether another process has halted the run. Nothing if it has already. */
  catchUp(): Promise<unknown> | undefined {
    const catchingUp = this.runtime.directStore.catchUp(this.claim);
    // Each check also waits for the one before, so that sends keep their order.
    return (catchingUp ?? this.#caughtUp) && (this.#caughtUp = Promise.all([this.#caughtUp, catchingUp]));
  }

  /** Makes a send, or another change to a chat, unless this process or another has cancelled the run. */
  async send(out: () => Promise<unknown>): Promise<void> {
    const catchingUp = this.catchUp();
    if (catchingUp) await catchingUp;
    if (this.#cancelled) throw this.#cancelled;
    const sending = out();
    this.#sends.push(sending);
    await sending;
  }

  willRetry(error: unknown): boolean {
    return this.runtime.retries.judge(this, error).delayMs !== undefined;
  }

  /** Tells the owner of something that does not fail the run. `problem` completes the sentence "run <id> …". */
  report(problem: string, cause?: unknown): void {
    if (this.#cancelled) return;
    const { id: runId, request } = this.claim;
    const error = new Error(`Agent "${request.agent}": run ${runId} ${problem}.`, cause === undefined ? {} : { cause });
    this.runtime.report(Object.assign(error, { runId }));
  }

  /** A post under way is waited for, so that it is remembered and nothing overtakes it. */
  #windDown(reason: Error): void {
    this.#close(reason);
    // One turn of the event loop lets the code that awaited the post add it to the answer.
    void Promise.allSettled(this.#sends).then(() => setImmediate(() => this.#running?.windDown(reason)));
  }

  #close(reason: unknown): void {
    this.agentEffects.closed.abort(reason);
    this.stepEffects.closed.abort(reason);
  }
}
