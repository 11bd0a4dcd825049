import { InvalidAgentDefinitionError } from '../core/errors.js';
import type { RunActions } from '../core/run.js';
import { chain, type Next, type Rules, runGroup, type StepCall } from './chain.js';
import type { ExecutionContext } from './execution-context.js';
import type { Slot } from './stack.js';
import { StepView } from './step-view.js';
import type { UnawaitedCalls } from './unawaited-calls.js';

/** The part of an execution context that its steps share. Each gets actions of its own. */
export type SharedExecutionContext = Omit<ExecutionContext, keyof RunActions>;

/** Makes the actions of one step. They have `unawaited` watch whatever they start. */
type ActionsOf = (step: string, unawaited: UnawaitedCalls) => RunActions;
type Call = StepCall<SharedExecutionContext>;

/** One attempt's pass through the execution stack. */
export class ExecutionPass {
  readonly actionsOf: ActionsOf;
  /** The names of the stack's steps, and of those in the groups that have begun. */
  readonly names: string[] = [];
  readonly #ctx: SharedExecutionContext;
  /** The steps that have begun and not ended, outermost first, each with the way to make it throw. */
  readonly #unfinished = new Map<Call, (error: unknown) => void>();
  readonly #rules: Rules<SharedExecutionContext> = {
    run: (call) => this.#enter(call),
    async misuse({ ctx }, problem) {
      ctx.report(
        new InvalidAgentDefinitionError(`Execution ${problem}, which does nothing. Call it once, and await it.`),
      );
    },
  };

  constructor(ctx: SharedExecutionContext, actionsOf: ActionsOf) {
    this.#ctx = ctx;
    this.actionsOf = actionsOf;
  }

  /** Runs the steps. It waits for all that they started, and fails if any of it does. */
  run(slots: readonly Slot<never>[], end?: Next): Promise<void> {
    for (const { name } of slots) this.names.push(name);
    return chain(slots, this.#rules, end)(this.#ctx);
  }

  /** Makes the innermost step throw, even if it never returns. The steps above it go on. */
  throwInStep(error: unknown): void {
    [...this.#unfinished.values()].at(-1)?.(error);
  }

  #enter(call: Call): Promise<void> {
    const { ctx } = call;
    return new Promise((resolve, reject) => {
      if (ctx.halted) return resolve();
      const view = new ExecutionView(call, this);
      // After `throwInStep` the step's code runs on, and cannot know that it has been given up.
      const next = () =>
        this.#unfinished.has(call) || call.returned ? call.unawaited.watch(call.next()) : Promise.resolve();
      const succeed = () => {
        if (this.#unfinished.delete(call) && !call.calledNext && !view.isGroup) ctx.skipped ??= call.name;
        resolve();
      };
      const fail = (error: unknown) => {
        this.#unfinished.delete(call);
        // A halt is no failure. It is thrown only to unwind the code that caused it.
        if (ctx.halted) resolve();
        else reject(error);
      };
      this.#unfinished.set(call, fail);
      call.run(view, next).then(succeed, fail);
    });
  }
}

const ACTIONS = [
  'reply',
  'edit',
  'ask',
  'react',
  'typing',
  'schedule',
  'reminders',
  'unschedule',
  'handOver',
  'once',
  'channels',
] as const;

class ExecutionView extends StepView<SharedExecutionContext> {
  static {
    this.share<SharedExecutionContext>({
      stack: true,
      runId: true,
      agent: true,
      input: true,
      addressing: true,
      invoker: true,
      meta: true,
      state: true,
      taint: true,
      history: true,
      prompt: true,
      answer: true,
      attempt: true,
      usage: true,
      unfinished: true,
      skipped: true,
      halted: true,
      receivedAt: true,
      isAnswer: true,
      memory: true,
      clock: true,
      values: true,
      signal: true,
      readFile: true,
      runAgent: true,
      aroundTool: true,
      endAgent: true,
      showTemporary: true,
      laterRuns: true,
      threadMessages: true,
      addTaint: true,
      willRetry: true,
      outageMs: true,
      report: true,
    });
    for (const action of ACTIONS) {
      Object.defineProperty(this.prototype, action, {
        get(this: ExecutionView) {
          return this.#action(action);
        },
      });
    }
  }

  isGroup = false;
  readonly #call: Call;
  readonly #pass: ExecutionPass;
  #actions: RunActions | undefined;

  constructor(call: Call, pass: ExecutionPass) {
    super(call.ctx);
    this.#call = call;
    this.#pass = pass;
  }

  [runGroup](slots: readonly Slot<never>[], next: Next): Promise<void> {
    const { names } = this.#pass;
    this.isGroup = true;
    // A group of one has its step's name, which must not count as a second use of it.
    if (slots.length === 1 && slots[0]?.name === this.#call.name) names.splice(names.indexOf(this.#call.name), 1);
    return this.#pass.run(slots, () => next());
  }

  #action(action: keyof RunActions): unknown {
    const { name, unawaited } = this.#call;
    const { names, actionsOf } = this.#pass;
    const isRecorded = action !== 'typing' && action !== 'handOver';
    if (isRecorded && (name === 'anonymous' || names.indexOf(name) !== names.lastIndexOf(name))) {
      throw new InvalidAgentDefinitionError(
        `Execution step "${name}" sends or calls once(), which is recorded under its name. Give it a name of its own: execution.use(step, 'name').`,
      );
    }
    return (this.#actions ??= actionsOf(name, unawaited))[action];
  }
}
