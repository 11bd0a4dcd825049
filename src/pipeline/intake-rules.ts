import { CHAT_INTAKE_FAILED_ERROR_CODE } from '../core/constants.js';
import { ChatError, toError, ValidationError } from '../core/errors.js';
import { chain, type Next, type Rules, type Run, type StepCall } from './chain.js';
import type { IntakeContext, IntakeOutcome } from './intake-context.js';
import type { Slot } from './stack.js';

/** The default step that lets senders in. Its slot keeps this name when it is replaced. */
const GATE = 'allowMessage';
const atGate = Symbol('atGate');

type Context = IntakeContext & { allowed: boolean; [atGate]?: boolean };

/** Whatever the steps do, the result never rejects, and leaves `ctx.outcome` set. */
export function composeIntake(slots: readonly Slot<IntakeContext>[]): Run<IntakeContext> {
  const hasGate = slots.some(({ name }) => name === GATE);
  const run = chain(slots, rules, (ctx) =>
    // Not at once, or a step could clear the outcome between calling next() and returning its promise.
    Promise.resolve().then(() => {
      ctx.outcome ??= notStored('it reached the end of the intake stack with no outcome');
    }),
  );
  return (ctx: Context) => {
    ctx.allowed = !hasGate;
    return run(ctx);
  };
}

export function runIntakeGroup(ctx: IntakeContext, slots: readonly Slot<never>[], next: Next): Promise<void> {
  return chain(slots, rules, () => next().catch((thrown: unknown) => takeThrow(ctx, thrown)))(ctx);
}

const rules: Rules<Context> = {
  run(call) {
    const { ctx, name, step } = call;
    if (name === GATE) ctx[atGate] = true;
    try {
      const result = step(ctx, () => {
        // If the gate is a group, its steps behind the first count as behind the gate.
        if (ctx[atGate] && !call.returned && !call.calledNext) ctx.allowed = true;
        return call.next();
      });
      // A step that returns next()'s own promise does nothing more, and the later steps have kept the rules.
      return call.later && result === call.later ? call.later : finishStep(call, result);
    } catch (thrown) {
      return finishStep(call, Promise.reject(thrown));
    }
  },

  async misuse({ ctx, later }, problem) {
    const message = `Intake ${problem}, which does nothing. Call it once, and await it.`;
    ctx.report(new ChatError(CHAT_INTAKE_FAILED_ERROR_CODE, message));
    await later;
  },
};

/** Waits for a step and for those behind it, and sees that the message has an outcome. */
async function finishStep(call: StepCall<Context>, result: unknown): Promise<void> {
  const { ctx, name } = call;
  let failure: { thrown: unknown } | undefined;
  try {
    await result;
  } catch (thrown) {
    failure = { thrown };
  }
  call.returned = true;
  // The step may not have awaited next(), and no 2xx may go out before the runs are stored.
  if (call.later) await call.later;
  if (failure) takeThrow(ctx, failure.thrown);
  if (name === GATE && !call.calledNext) ctx.allowed = ctx[atGate] = false;
  ctx.outcome ??= call.calledNext
    ? notStored(`step "${name}" cleared its outcome`)
    : { status: 'skipped', reason: name };
}

function takeThrow(ctx: IntakeContext, thrown: unknown): void {
  const { outcome } = ctx;
  // A refusal on the way back up must not turn a 503 into a 200.
  if (outcome?.status === 'failed') return;
  const error = toError(thrown);
  const status = error instanceof ValidationError ? 'refused' : 'failed';
  ctx.outcome = outcome && 'runs' in outcome ? { status, error, runs: outcome.runs } : { status, error };
}

function notStored(reason: string): IntakeOutcome {
  return { status: 'failed', error: new ChatError(CHAT_INTAKE_FAILED_ERROR_CODE, `A message failed: ${reason}.`) };
}
