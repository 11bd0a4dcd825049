import compose from 'koa-compose';
import { CHAT_INTAKE_FAILED_ERROR_CODE } from '../core/constants.js';
import { ChatError, toError, ValidationError } from '../core/errors.js';
import type { IntakeContext, IntakeOutcome } from './intake-context.js';
import type { Middleware, Slot } from './stack.js';

/** Composes intake steps so that, whatever they do, the result never rejects and leaves `ctx.outcome` set. */
export function composeIntake(slots: Slot<IntakeContext>[]): (ctx: IntakeContext, rest?: Rest) => Promise<void> {
  const run = compose([...slots.map(underIntakeRules), endOfSteps]);
  return (ctx, rest) => run({ ctx, rest, ended: DONE });
}

/** What follows, where the steps are a group inside a stack. */
type Rest = () => Promise<void>;

/** One message's way through the stack. `ended` is the promise of the step that ended last. */
type Pass = { ctx: IntakeContext; rest?: Rest; ended: Promise<void> };

const DONE = Promise.resolve();

// No async function here: promises are most of a message's cost, above all beside an AsyncLocalStorage.
function underIntakeRules({ name, step }: Slot<IntakeContext>): Middleware<Pass> {
  return (pass, next) => {
    const { ctx } = pass;
    let rest: Promise<void> | undefined;
    let returned = false;
    let result: unknown;
    try {
      result = step(ctx, () => {
        if (!rest && !returned) rest = next();
        else ctx.report(misplacedNext(name, returned));
        return rest ?? DONE;
      });
    } catch (thrown) {
      result = Promise.reject(toError(thrown));
    }
    // With `return next()` a step leaves the ending to those after it.
    if (rest && result === rest) return rest;

    const conclude = (error?: Error) => {
      if (error) ctx.outcome = afterThrow(ctx.outcome, error);
      ctx.outcome ??= rest ? notStored(`step "${name}" cleared its outcome`) : { status: 'skipped', reason: name };
      pass.ended = ending;
    };
    const end = (error?: Error) => {
      returned = true;
      // The step may not have awaited it, and no 2xx may go out before the runs are stored.
      return rest && rest !== pass.ended ? rest.then(() => conclude(error)) : conclude(error);
    };
    const ending: Promise<void> = Promise.resolve(result).then(
      () => end(),
      (thrown: unknown) => end(toError(thrown)),
    );
    return ending;
  };
}

function endOfSteps({ ctx, rest }: Pass): Promise<void> {
  if (rest) return rest().catch((thrown: unknown) => void (ctx.outcome = afterThrow(ctx.outcome, toError(thrown))));
  ctx.outcome ??= notStored('it reached the end of the intake stack with no outcome');
  return DONE;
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
