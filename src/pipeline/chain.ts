import type { Middleware, Slot } from './stack.js';
import { UnawaitedCalls } from './unawaited-calls.js';

// What the three stacks share: each step gets a next() that works once, and only until the step has returned.

export type Next = () => Promise<void>;
export type Run<C> = (ctx: C) => Promise<void>;

/** What one stack adds to that. */
export interface Rules<C> {
  /** Runs one step, by way of `call.run`. */
  run(call: StepCall<C>): Promise<void>;
  /** What a call that came twice or too late does instead. `problem` is such as `step "log" called next() twice`. */
  misuse(call: StepCall<C>, problem: string): Promise<void>;
}

/** On a stack's context: runs the steps of a `compose` group under that stack's rules. */
export const runGroup = Symbol('runGroup');
export type RunGroup = (slots: readonly Slot<never>[], next: Next) => Promise<void>;

/** Makes one function of the steps. `end` is what follows the last. */
export function chain<C>(slots: readonly Slot<never>[], rules: Rules<C>, end: Run<C>): Run<C> {
  return slots.reduceRight<Run<C>>((rest, slot) => (ctx) => rules.run(new StepCall(slot, ctx, rest, rules)), end);
}

/** One step's part in one pass through its stack. */
export class StepCall<C> {
  readonly name: string;
  readonly ctx: C;
  /** Runs the steps after this one. */
  readonly rest: Run<C>;
  readonly unawaited = new UnawaitedCalls();
  calledNext = false;
  returned = false;
  /** What the first `next()` returned. */
  later: Promise<void> | undefined;
  readonly #step: Middleware<never>;
  readonly #rules: Rules<C>;

  constructor({ name, step }: Slot<never>, ctx: C, rest: Run<C>, rules: Rules<C>) {
    this.name = name;
    this.ctx = ctx;
    this.rest = rest;
    this.#step = step;
    this.#rules = rules;
  }

  /** Calls the step, and then waits for the calls that it did not await. */
  async run(ctx: object, next: Next): Promise<void> {
    try {
      await this.#step(ctx as never, next);
    } finally {
      this.returned = true;
      if (this.unawaited.remain) await this.unawaited.settle();
    }
  }

  next(): Promise<void> {
    return this.unlessReturned('next()', () => {
      if (this.calledNext) return this.#rules.misuse(this, `step "${this.name}" called next() twice`);
      this.calledNext = true;
      return (this.later = this.rest(this.ctx));
    });
  }

  unlessReturned(what: string, work: Next): Promise<void> {
    return this.returned
      ? this.#rules.misuse(this, `step "${this.name}" called ${what} after it had returned`)
      : work();
  }
}

/** A context with some members that are one step's own. Steps can run at the same time, so those cannot be assigned. */
export function viewOf<C extends object>(ctx: C, ownMember: (key: string | symbol) => unknown): C {
  return new Proxy(ctx, {
    get: (_, key) => ownMember(key) ?? Reflect.get(ctx, key),
    set: (_, key, value) => Reflect.set(ctx, key, value),
  });
}
