import { AsyncLocalStorage } from 'node:async_hooks';
import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import { Interruption } from '../../../core/failure.js';
import type { Json } from '../../../core/messages.js';
import { checkOptions, functionSchema, idSchema } from '../../../core/options.js';
import { paragraphs } from '../../../core/outgoing.js';
import type { RunActions } from '../../../core/run.js';
import type { UnawaitedCalls } from '../../../pipeline/unawaited-calls.js';
import type { WholeContent } from '../replies/content.js';
import { Outbox } from '../replies/outbox.js';
import { ATTEMPT_OVER, type Attempt } from './attempt.js';
import type { OnceOutcome } from './journal.js';
import type { PendingEffects } from './pending-effects.js';
import { positions } from './positions.js';
import { StartMark } from './start-mark.js';

/** Called for each message to the source chat. The same `position` again is an edit, and a question's id is its answer. */
export type OnSaid = (position: string, text: string) => void;

/** Code whose sends are counted together: a scope's own, or the work of one `once` in it. */
export interface Frame {
  position: string;
  onSaid?: OnSaid;
  /** With one, a send that fails is owed instead of thrown. */
  outbox?: Outbox;
  throwsIfFinal?: boolean;
  /** The tool calls and `once`s that the code is part of. */
  workUnderWay?: () => StartMark[];
  /** For code that a replay does not run from its top: it gives each send its position, when its turn has come. */
  nextPosition?: () => Promise<string>;
}

type OnceOptions = NonNullable<Parameters<RunActions['once']>[2]>;
type Counted = Frame & { scope: Scope; sends: number };

/** A replay skips the work of a `once`, so the sends inside it must not be counted with those around it. */
const insideOnce = new AsyncLocalStorage<Counted>();
const onceSchema = z.object({
  name: idSchema,
  work: functionSchema,
  options: z.strictObject({ repeatable: z.boolean().optional() }),
});

class CutOffError extends Error {
  override readonly name = 'CutOffError';
  readonly retryable = false;
}

/** Gives a position to each send and `once` of one caller: the agent's function, a tool call or a step. */
export class Scope {
  readonly attempt: Attempt;
  readonly effects: PendingEffects;
  readonly #unawaited: UnawaitedCalls;
  readonly #outer: Counted;
  readonly #usedOnce = new Set<string>();
  readonly #outboxes: Outbox[] = [];

  constructor(attempt: Attempt, effects: PendingEffects, unawaited: UnawaitedCalls, frame: Frame) {
    this.attempt = attempt;
    this.effects = effects;
    this.#unawaited = unawaited;
    const onSaid: OnSaid = (position, text) => {
      frame.onSaid?.(position, text);
      // Here, since a replay passes this also for an answer in a `once` that it skips.
      const given = attempt.journal.entry('answer', position).read();
      if (given?.hasMore) frame.workUnderWay?.()[0]?.brought.push(given.prompt);
    };
    this.#outer = { scope: this, sends: 0, ...frame, onSaid };
  }

  get outbox(): Outbox | undefined {
    return this.#frame.outbox;
  }

  get throwsIfFinal(): boolean | undefined {
    return this.#frame.throwsIfFinal;
  }

  get workUnderWay(): StartMark[] {
    return this.#frame.workUnderWay?.() ?? [];
  }

  /** Notes that the code has sent this to the source chat. */
  said(position: string, { title, body, files = [] }: WholeContent): void {
    this.#frame.onSaid?.(position, paragraphs(title, body, ...files.map(({ name }) => `[File: ${name}]`)));
  }

  /** Starts a send at the next position. */
  send<T>(work: (position: string) => Promise<T>): Promise<T> {
    this.effects.triedToSend = true;
    if (this.effects.closed.reason === ATTEMPT_OVER) {
      this.attempt.report('tried to send after it had ended, so nothing was sent. Send before the agent returns');
    }
    return this.act(work);
  }

  /** Starts a question, which may end the attempt until it is answered. */
  ask<T>(question: (position: string) => Promise<T>): Promise<T> {
    const from = ([mark, ...others]: StartMark[], position: string): Promise<T> =>
      mark ? mark.clearDuring(() => from(others, position)) : question(position);
    return this.send((position) => from(this.workUnderWay, position));
  }

  /** Starts anything else that has a position. */
  act<T>(work: (position: string) => Promise<T>): Promise<T> {
    const frame = this.#frame;
    return this.start(() => frame.nextPosition?.().then(work) ?? work(positions.send(frame.position, ++frame.sends)));
  }

  once<T>(name: string, work: () => T | Promise<T>, options: OnceOptions = {}): Promise<T> {
    return this.start(() => this.#once(name, work, options) as Promise<T>);
  }

  /** Throws if a send has failed in a `once` that has an outbox of its own. */
  throwIfFailed(): void {
    for (const outbox of this.#outboxes) outbox.throwIfFailed();
  }

  /** Starts work that the attempt waits for. It fails the code even if that does not await it. */
  start<T>(work: () => Promise<T>): Promise<T> {
    return this.#unawaited.watch(
      this.effects.start(() => {
        // Code that has caught the failure must not go on as if the work had failed. Work under way may finish.
        if (!this.outbox) this.throwIfFailed();
        return work();
      }),
    );
  }

  async #once(name: string, work: () => unknown, options: OnceOptions): Promise<Json | undefined> {
    checkOptions('once', onceSchema, { name, work, options }, ValidationError);
    const { attempt, effects } = this;
    const around = this.#frame;
    const position = positions.once(around.position, name);
    if (this.#usedOnce.has(position)) throw new ValidationError('once: a name was used twice. Give each call its own.');
    this.#usedOnce.add(position);

    // Inside a function or other work, what is owed is that code's.
    const outbox = around.outbox ?? new Outbox(attempt, effects, position);
    if (!around.outbox) this.#outboxes.push(outbox);
    if (!around.outbox && outbox.isOwing) await outbox.deliver();
    const entry = attempt.journal.entry(effects === attempt.stepEffects ? 'step-once' : 'once', position);
    let outcome = entry.read();
    if (!outcome) {
      if (attempt.isSilenced && this.workUnderWay.length === 0) await attempt.refuseWork();
      const mark = new StartMark(attempt, position, options.repeatable);
      try {
        outcome = await this.#doOnce(mark, work, outbox);
        await entry.write(outcome);
      } finally {
        mark.end();
      }
    }
    if (!around.outbox) outbox.throwIfFailed();
    // A send that needs an approval waits for the outermost work to end.
    if (outbox.isOwing && this.workUnderWay.length === 0) await outbox.askOwner();
    for (const message of outcome.said) around.onSaid?.(...message);
    return structuredClone(outcome.result);
  }

  async #doOnce(mark: StartMark, work: () => unknown, outbox: Outbox): Promise<OnceOutcome> {
    const { position } = mark;
    if (mark.isSet && !mark.isFromBeforeRetry) {
      throw new CutOffError(
        'once: its work was cut off, and may or may not have taken effect. runs.retry does it again, and so does a replay if it has { repeatable: true }.',
      );
    }
    const marks = [...this.workUnderWay, mark];
    const said: OnceOutcome['said'] = [];
    const onSaid: OnSaid = (...message) => said.push(message);
    let result: unknown;
    // A step's `signal` is the agent's too, though it may go on after that has aborted.
    const { closed } = this.attempt.agentEffects.closed.aborted ? this.effects : this.attempt.agentEffects;
    await mark.set(this.effects);
    try {
      result = await insideOnce.run(
        { scope: this, position, sends: 0, onSaid, outbox, workUnderWay: () => marks },
        work,
      );
    } catch (error) {
      this.#usedOnce.delete(position);
      // Once the attempt is over, work throws wherever it has got to.
      if (closed.aborted || error instanceof Interruption) throw error;
      await mark.clear();
      // No later code of a step would deliver it.
      if (outbox.isOwing && marks.length === 1) await outbox.askOwner();
      throw error;
    }
    mark.throwIfWaiting();
    return asJson({ result, said });
  }

  get #frame(): Counted {
    const frame = insideOnce.getStore();
    return frame?.scope === this ? frame : this.#outer;
  }
}

function asJson(outcome: object): OnceOutcome {
  try {
    return JSON.parse(JSON.stringify(outcome)) as OnceOutcome;
  } catch (cause) {
    // A ValidationError fails the run for good. A retry would do the work again.
    throw new ValidationError('once: the work was done, but its result is not JSON.', { cause });
  }
}
