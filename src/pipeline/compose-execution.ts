import { InvalidAgentDefinitionError } from '../core/errors.js';
import type { RunActions } from '../core/run.js';
import type { ExecutionContext } from './execution-context.js';
import { runGroup } from './group.js';
import { LooseEnds } from './loose-ends.js';
import type { Slot } from './stack.js';

/** An execution context as the steps share it: each gets actions of its own. */
export type SharedExecutionContext = Omit<ExecutionContext, keyof RunActions>;

/** Makes the actions of one step. They pass whatever they start to `started`. */
export type ActionsOf = (step: string, started: LooseEnds) => RunActions;

type Steps = Slot<ExecutionContext>[];

/** One attempt's way through the execution stack. */
export class ExecutionPass {
  readonly #ctx: SharedExecutionContext;
  readonly #actionsOf: ActionsOf;
  readonly #names: string[] = [];
  /** For each step that has begun and not ended, the way to end the wait for it. */
  readonly #unfinished: ((error: unknown) => void)[] = [];

  constructor(ctx: SharedExecutionContext, actionsOf: ActionsOf) {
    this.#ctx = ctx;
    this.#actionsOf = actionsOf;
  }

  /** Runs the steps, and waits for and fails with all that they started. */
  run(slots: Steps, after: () => Promise<void> = async () => {}): Promise<void> {
    for (const { name } of slots) this.#names.push(name);
    const from = (index: number): Promise<void> => {
      const slot = slots[index];
      return slot ? this.#enter(slot, () => from(index + 1)) : after();
    };
    return from(0);
  }

  /** Makes the step that is at work throw, whether or not it ever returns. Those above it go on. */
  cut(error: unknown): void {
    this.#unfinished.at(-1)?.(error);
  }

  async #enter(slot: Slot<ExecutionContext>, next: () => Promise<void>): Promise<void> {
    if (this.#ctx.halted) return;
    let cut!: (error: unknown) => void;
    try {
      await new Promise<void>((resolve, reject) => {
        cut = reject;
        this.#unfinished.push(cut);
        this.#call(slot, next, () => !this.#unfinished.includes(cut)).then(resolve, reject);
      });
    } catch (error) {
      // A halt is thrown only to unwind the code that caused it.
      if (!this.#ctx.halted) throw error;
    } finally {
      this.#unfinished.splice(this.#unfinished.indexOf(cut), 1);
    }
  }

  async #call({ name, step }: Slot<ExecutionContext>, next: () => Promise<void>, hasEnded: () => boolean) {
    const ctx = this.#ctx;
    const started = new LooseEnds();
    let [wentOn, isGroup, returned] = [false, false, false];
    let actions: RunActions | undefined;

    const view = new Proxy(ctx, {
      get: (_, key) => {
        if (key === runGroup) {
          return (slots: Steps, after: () => Promise<void>) => {
            isGroup = true;
            // A group of one has its step's name.
            if (slots.length === 1 && slots[0]?.name === name) this.#names.splice(this.#names.indexOf(name), 1);
            return this.run(slots, after);
          };
        }
        if (!Object.hasOwn(ACTIONS, key)) return Reflect.get(ctx, key);
        // Typing is not recorded, so any step may do it.
        if (key !== 'typing') this.#checkUnique(name);
        actions ??= this.#actionsOf(name, started);
        return Reflect.get(actions, key);
      },
      set: (_, key, value) => Reflect.set(ctx, key, value),
    });

    try {
      await step(view as ExecutionContext, () => {
        // It was cut off, and could not know.
        if (hasEnded() && !returned) return Promise.resolve();
        if (wentOn || returned) {
          const fault = wentOn ? 'twice' : 'after it had returned';
          const problem = `Execution step "${name}" called next() ${fault}, which does nothing. Call it once, and await it.`;
          ctx.report(new InvalidAgentDefinitionError(problem));
          return Promise.resolve();
        }
        wentOn = true;
        return started.watch(next());
      });
    } finally {
      returned = true;
      if (started.remain) await started.settle();
    }
    if (!wentOn && !isGroup) ctx.skipped ??= name;
  }

  #checkUnique(name: string): void {
    if (name !== 'anonymous' && this.#names.indexOf(name) === this.#names.lastIndexOf(name)) return;
    throw new InvalidAgentDefinitionError(
      `Execution step "${name}" sends or calls once(), which is recorded under its name. Give it a name of its own: execution.use(step, 'name').`,
    );
  }
}

const ACTIONS: Record<keyof RunActions, true> = {
  reply: true,
  edit: true,
  react: true,
  typing: true,
  once: true,
  channels: true,
};
