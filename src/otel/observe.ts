import { CHAT_REQUEST_ERROR_CODE } from '../core/constants.js';
import { ChatError } from '../core/errors.js';
import type { ExecutionContext } from '../pipeline/execution-context.js';

/** The name of the tracer and of the meter. */
export const SCOPE = 'chatlane';

export type Failure = { error: unknown } | undefined;

/** Runs `work`, and tells `ended` what it threw, if anything, before passing that on. */
export async function observe(work: () => Promise<void>, ended: (failure: Failure) => void): Promise<void> {
  let failure: Failure;
  try {
    await work();
  } catch (error) {
    failure = { error };
  }
  ended(failure);
  if (failure) throw failure.error;
}

/** Calls the telemetry SDK, whose faults must change nothing for the message. */
export function harmlessly<T>(ctx: { report(error: Error): void }, record: () => T): T | undefined {
  try {
    return record();
  } catch (cause) {
    ctx.report(new ChatError(CHAT_REQUEST_ERROR_CODE, 'Telemetry could not be recorded.', { cause }));
    return undefined;
  }
}

export function attemptOutcome(ctx: ExecutionContext, failure: Failure) {
  if (ctx.halted) return ctx.halted;
  if (failure) return ctx.willRetry(failure.error) ? 'retrying' : 'failed';
  return ctx.skipped === undefined ? 'done' : 'skipped';
}
