import { AsyncLocalStorage } from 'node:async_hooks';
import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import type { Json } from '../../../core/messages.js';
import { checkOptions, functionSchema, idSchema } from '../../../core/options.js';
import { paragraphs } from '../../../core/outgoing.js';
import type { LooseEnds } from '../../../pipeline/loose-ends.js';
import type { WholeContent } from '../replies/content.js';
import { ATTEMPT_OVER, type Attempt } from './attempt.js';
import type { Leash } from './pending-effects.js';

/** A stretch of code whose sends are keyed `<prefix>:1`, `<prefix>:2` and so on. */
type Frame = { scope: Scope; prefix: string; sends: number; onSaid?: OnSaid };
type Recorded = { result?: Json; said: [key: string, text: string][] };

/** Hears of a message in the source chat. The same `key` again is an edit of it. */
export type OnSaid = (key: string, text: string) => void;

/** A replay skips the work of a `once`, so the sends inside it must not count among those around it. */
const insideOnce = new AsyncLocalStorage<Frame>();
const onceSchema = z.object({ name: idSchema, work: functionSchema });

/** One caller's part of a run's record: the run function's, a tool call's or a step's. */
export class Scope {
  readonly attempt: Attempt;
  readonly leash: Leash;
  readonly #started: LooseEnds;
  readonly #outer: Frame;
  #onceKeys: Set<string> | undefined;

  constructor(attempt: Attempt, leash: Leash, prefix: string, started: LooseEnds, onSaid?: OnSaid) {
    this.attempt = attempt;
    this.leash = leash;
    this.#started = started;
    this.#outer = { scope: this, prefix, sends: 0, onSaid };
  }

  /** Notes that the code has sent this to the source chat. */
  said(key: string, { title, body, files = [] }: WholeContent): void {
    this.#frame.onSaid?.(key, paragraphs(title, body, ...files.map(({ name }) => `[File: ${name}]`)));
  }

  /** Gives the next send its key, and starts it. */
  start<T>(work: (key: string) => Promise<T>): Promise<T> {
    const frame = this.#frame;
    this.leash.triedToSend = true;
    if (this.leash.over.reason === ATTEMPT_OVER) {
      this.attempt.report('tried to send after it had ended, so nothing was sent. Send before the agent returns');
    }
    return this.#started.watch(this.leash.effect(() => work(`${frame.prefix}:${++frame.sends}`)));
  }

  once<T>(name: string, work: () => T | Promise<T>): Promise<T> {
    return this.#started.watch(this.leash.effect(() => this.#once(name, work) as Promise<T>));
  }

  async #once(name: string, work: () => unknown): Promise<Json | undefined> {
    checkOptions('once', onceSchema, { name, work }, ValidationError);
    const { attempt } = this;
    const around = this.#frame;
    const key = `${around.prefix}:once:${JSON.stringify(name)}`;
    this.#onceKeys ??= new Set();
    if (this.#onceKeys.has(key)) throw new ValidationError('once: a name was used twice. Give each call its own.');
    this.#onceKeys.add(key);

    let recorded = attempt.recall(key) as Recorded | undefined;
    if (!recorded) {
      const said: Recorded['said'] = [];
      const frame: Frame = { scope: this, prefix: key, sends: 0, onSaid: (...message) => said.push(message) };
      let result: unknown;
      try {
        result = await insideOnce.run(frame, work);
      } catch (error) {
        this.#onceKeys.delete(key);
        throw error;
      }
      // The work may have caught the throw that told it to wait.
      if (attempt.halted) this.leash.over.throwIfAborted();
      recorded = toRecord({ result, said });
      await attempt.record(key, recorded);
    }
    for (const message of recorded.said) around.onSaid?.(...message);
    return structuredClone(recorded.result);
  }

  get #frame(): Frame {
    const frame = this.#onceKeys && insideOnce.getStore();
    return frame?.scope === this ? frame : this.#outer;
  }
}

function toRecord(outcome: object): Recorded {
  try {
    return JSON.parse(JSON.stringify(outcome)) as Recorded;
  } catch (cause) {
    // Final, since a retry would do the work again.
    throw new ValidationError('once: the work was done, but its result is not JSON.', { cause });
  }
}
