import { AsyncLocalStorage } from 'node:async_hooks';
import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import type { Json } from '../../../core/messages.js';
import { checkOptions, functionSchema, idSchema } from '../../../core/options.js';
import { paragraphs } from '../../../core/outgoing.js';
import type { UnawaitedCalls } from '../../../pipeline/unawaited-calls.js';
import type { WholeContent } from '../replies/content.js';
import { Outbox } from '../replies/outbox.js';
import { ATTEMPT_OVER, type Attempt } from './attempt.js';
import type { OnceOutcome } from './journal.js';
import type { PendingEffects } from './pending-effects.js';
import { positions } from './positions.js';

/** Called for each message to the source chat. The same `position` again is an edit. */
export type OnSaid = (position: string, text: string) => void;

/** Code whose sends are counted together: a scope's own, or the work of one `once` in it. */
export interface Frame {
  position: string;
  onSaid?: OnSaid;
  /** With one, a send that fails is owed instead of thrown. */
  outbox?: Outbox;
  /** For code that a replay does not run from its top: it gives each send its position, when its turn has come. */
  nextPosition?: () => Promise<string>;
}

type Counted = Frame & { scope: Scope; sends: number };

/** A replay skips the work of a `once`, so the sends inside it must not be counted with those around it. */
const insideOnce = new AsyncLocalStorage<Counted>();
const onceSchema = z.object({ name: idSchema, work: functionSchema });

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
    this.#outer = { scope: this, sends: 0, ...frame };
  }

  get outbox(): Outbox | undefined {
    return this.#frame.outbox;
  }

  /** Notes that the code has sent this to the source chat. */
  said(position: string, { title, body, files = [] }: WholeContent): void {
    this.#frame.onSaid?.(position, paragraphs(title, body, ...files.map(({ name }) => `[File: ${name}]`)));
  }

  /** Starts a send or a question at the next position. */
  send<T>(work: (position: string) => Promise<T>): Promise<T> {
    this.effects.triedToSend = true;
    if (this.effects.closed.reason === ATTEMPT_OVER) {
      this.attempt.report('tried to send after it had ended, so nothing was sent. Send before the agent returns');
    }
    return this.act(work);
  }

  /** Starts anything else that has a position. */
  act<T>(work: (position: string) => Promise<T>): Promise<T> {
    const frame = this.#frame;
    return this.start(() => frame.nextPosition?.().then(work) ?? work(positions.send(frame.position, ++frame.sends)));
  }

  once<T>(name: string, work: () => T | Promise<T>): Promise<T> {
    return this.start(() => this.#once(name, work) as Promise<T>);
  }

  /** Throws if a `once` owes a send. */
  throwIfOwing(): void {
    for (const outbox of this.#outboxes) outbox.throwIfOwing();
  }

  /** Starts work that the attempt waits for. It fails the code even if that does not await it. */
  start<T>(work: () => Promise<T>): Promise<T> {
    return this.#unawaited.watch(
      this.effects.start(() => {
        // Code that has caught the failure must not go on as if the work had failed. Work under way may finish.
        if (!this.outbox) this.throwIfOwing();
        return work();
      }),
    );
  }

  async #once(name: string, work: () => unknown): Promise<Json | undefined> {
    checkOptions('once', onceSchema, { name, work }, ValidationError);
    const around = this.#frame;
    const position = positions.once(around.position, name);
    if (this.#usedOnce.has(position)) throw new ValidationError('once: a name was used twice. Give each call its own.');
    this.#usedOnce.add(position);

    // Inside other work, what is owed is that work's.
    const own = around.outbox ? undefined : new Outbox(this.attempt, this.effects, position);
    if (own) this.#outboxes.push(own);
    if (own?.isOwing) await own.deliver();
    const entry = this.attempt.journal.entry(
      this.effects === this.attempt.stepEffects ? 'step-once' : 'once',
      position,
    );
    let outcome = entry.read();
    if (!outcome) {
      const said: OnceOutcome['said'] = [];
      const onSaid: OnSaid = (...message) => said.push(message);
      let result: unknown;
      try {
        result = await insideOnce.run({ scope: this, position, sends: 0, onSaid, outbox: own ?? around.outbox }, work);
      } catch (error) {
        this.#usedOnce.delete(position);
        throw error;
      }
      // The work may have caught the throw that told it to wait.
      if (this.attempt.halted) this.effects.closed.throwIfAborted();
      outcome = asJson({ result, said });
      await entry.write(outcome);
    }
    own?.throwIfOwing();
    for (const message of outcome.said) around.onSaid?.(...message);
    return structuredClone(outcome.result);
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
