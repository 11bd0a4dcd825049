import { CHAT_INTAKE_FAILED_ERROR_CODE } from '../core/constants.js';
import { ChatError, toError, ValidationError } from '../core/errors.js';
import { chain, type Next, type Rules, type Run } from './chain.js';
import type { IntakeContext, IntakeOutcome } from './intake-context.js';
import type { Slot } from './stack.js';

/** The default step that lets senders in. Its slot keeps this name when it is replaced. */
const GATE = 'allowMessage';
const atGate = Symbol('atGate');

type Context = IntakeContext & { allowed: boolean; [atGate]?: boolean };

/** Whatever the steps do, the result never rejects, and leaves `ctx.outcome` set. */
export function composeIntake(slots: readonly Slot<IntakeContext>[]): Run<IntakeContext> {
  const hasGate = slots.some(({ name }) => name === GATE);
  const run = chain(slots, rules, async (ctx) => {
    ctx.outcome ??= notStored('it reached the end of the intake stack with no outcome');
  });
  return (ctx: Context) => {
    ctx.allowed = !hasGate;
    return run(ctx);
  };
}

export function runIntakeGroup(this: IntakeContext, slots: readonly Slot<never>[], next: Next): Promise<void> {
  return chain(slots, rules, (ctx) => next().catch((thrown: unknown) => takeThrow(ctx, thrown)))(this);
}

const rules: Rules<Context> = {
  async run(call) {
    const { ctx, name } = call;
    if (name === GATE) ctx[atGate] = true;
    try {
      await call.run(ctx, () => {
        // If the gate is a group, its steps behind the first count as behind the gate.
        if (ctx[atGate] && !call.returned) ctx.allowed = true;
        return call.next();
      });
      // The step may not have awaited next(), and no 2xx may go out before the runs are stored.
      await call.later;
    } catch (thrown) {
      await call.later;
      takeThrow(ctx, thrown);
    }
    if (name === GATE && !call.calledNext) ctx.allowed = ctx[atGate] = false;
    ctx.outcome ??= call.calledNext
      ? notStored(`step "${name}" cleared its outcome`)
      : { status: 'skipped', reason: name };
  },

  async misuse({ ctx, later }, problem) {
    const message = `Intake ${problem}, which does nothing. Call it once, and await it.`;
    ctx.report(new ChatError(CHAT_INTAKE_FAILED_ERROR_CODE, message));
    await later;
  },
};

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
