import koaCompose from 'koa-compose';
import type { Slot } from './stack.js';
import { UnawaitedCalls } from './unawaited-calls.js';

// A stack is composed by koa-compose, and its rules are a wrapper around each step.

export type Next = () => Promise<void>;
export type Run<C> = (ctx: C) => Promise<void>;

export interface Rules<C> {
  /** The wrapper. `rest` runs the later steps on another context. */
  run(call: StepCall<C>, rest: Run<C>): Promise<void>;
  /** What a call that came twice or too late does instead. `problem` is such as `step "log" called next() twice`. */
  misuse(call: StepCall<C>, problem: string): Promise<void>;
}

/** On a stack's context: runs the steps of a `compose` group under that stack's rules. */
export const runGroup = Symbol('runGroup');
export type RunGroup = (slots: readonly Slot<never>[], next: Next) => Promise<void>;

/** Makes one function of the steps. `end` is what follows the last. */
export function chain<C>(slots: readonly Slot<never>[], rules: Rules<C>, end?: Run<C>): Run<C> {
  const steps = slots.map((slot, index) => {
    const rest: Run<C> = (ctx) => koaCompose(steps.slice(index + 1))(ctx, end);
    return (ctx: C, next: Next) => rules.run(new StepCall(slot, ctx, next, rules), rest);
  });
  const run = koaCompose(steps);
  return (ctx) => run(ctx, end);
}

/** One call of one step. Its `next()` works once, and only until the step has returned. */
export class StepCall<C> {
  readonly name: string;
  readonly step: (ctx: object, next: Next) => unknown;
  readonly ctx: C;
  readonly unawaited = new UnawaitedCalls();
  calledNext = false;
  returned = false;
  /** What the first `next()` returned. */
  later: Promise<void> | undefined;
  readonly #next: Next;
  readonly #rules: Rules<C>;

  constructor({ name, step }: Slot<never>, ctx: C, next: Next, rules: Rules<C>) {
    this.name = name;
    this.step = step as StepCall<C>['step'];
    this.ctx = ctx;
    this.#next = next;
    this.#rules = rules;
  }

  /** Calls the step, and then waits for the calls that it did not await. */
  async run(view: object, next: Next): Promise<void> {
    try {
      await this.unawaited.take(this.step(view, next));
    } finally {
      this.returned = true;
      if (this.unawaited.remain) await this.unawaited.settle();
    }
  }

  next(): Promise<void> {
    if (this.returned) return this.tooLate('next()');
    if (this.calledNext) return this.#rules.misuse(this, `step "${this.name}" called next() twice`);
    this.calledNext = true;
    return (this.later = this.#next());
  }

  tooLate(what: string): Promise<void> {
    return this.#rules.misuse(this, `step "${this.name}" called ${what} after it had returned`);
  }
}
