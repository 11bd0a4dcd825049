import compose from 'koa-compose';
import { CHAT_INTAKE_FAILED_ERROR_CODE } from '../core/constants.js';
import { ChatError, toError, ValidationError } from '../core/errors.js';
import type { IntakeContext, IntakeOutcome } from './intake-context.js';
import type { Middleware, Slot } from './stack.js';

/** Composes intake steps so that, whatever they do, the result never rejects and leaves `ctx.outcome` set. */
export function composeIntake(slots: Slot<IntakeContext>[]): (ctx: IntakeContext, rest?: Rest) => Promise<void> {
  const run = compose([...slots.map(underIntakeRules), endOfSteps]);
  return (ctx, rest) => run({ ctx, rest, unfinished: 0 });
}

/** What follows, where the steps are a group inside a stack. */
type Rest = () => Promise<void>;

/** One message's way through the stack, and how many of its steps have begun and not ended. */
type Pass = { ctx: IntakeContext; rest?: Rest; unfinished: number };

function underIntakeRules({ name, step }: Slot<IntakeContext>): Middleware<Pass> {
  return async (pass, next) => {
    const { ctx } = pass;
    const depth = ++pass.unfinished;
    let rest: Promise<void> | undefined;
    let returned = false;
    let error: Error | undefined;

    try {
      await step(ctx, () => {
        if (!rest && !returned) rest = next();
        else ctx.report(misplacedNext(name, returned));
        return rest ?? Promise.resolve();
      });
    } catch (thrown) {
      error = toError(thrown);
    }
    returned = true;

    // The step may not have awaited it, and no 2xx may go out before the runs are stored.
    if (pass.unfinished > depth) await rest;
    pass.unfinished--;
    if (error) ctx.outcome = afterThrow(ctx.outcome, error);
    ctx.outcome ??= rest ? notStored(`step "${name}" cleared its outcome`) : { status: 'skipped', reason: name };
  };
}

function endOfSteps(pass: Pass): Promise<void> | undefined {
  if (pass.rest) {
    pass.unfinished++;
    return pass.rest().finally(() => pass.unfinished--);
  }
  pass.ctx.outcome ??= notStored('it reached the end of the intake stack with no outcome');
  return undefined;
}

function afterThrow(earlier: IntakeOutcome | undefined, error: Error): IntakeOutcome {
  // A refusal on the way back up must not turn a 503 into a 200.
  if (earlier?.status === 'failed') return earlier;
  const status = error instanceof ValidationError ? 'refused' : 'failed';
  return earlier && 'runs' in earlier ? { status, error, runs: earlier.runs } : { status, error };
}

function notStored(reason: string): IntakeOutcome {
  return { status: 'failed', error: new ChatError(CHAT_INTAKE_FAILED_ERROR_CODE, `A message failed: ${reason}.`) };
}

function misplacedNext(name: string, late: boolean): ChatError {
  const fault = late ? 'after it had returned' : 'twice';
  return new ChatError(
    CHAT_INTAKE_FAILED_ERROR_CODE,
    `Intake step "${name}" called next() ${fault}, which does nothing. Call it once, and await it.`,
  );
}
