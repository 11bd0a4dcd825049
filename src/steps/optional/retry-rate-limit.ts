import { z } from 'zod';
import { sleep } from '../../core/clock.js';
import { ChatError } from '../../core/errors.js';
import { type Failure, readFailure, statusOf } from '../../core/failure.js';
import { checkOptions } from '../../core/options.js';
import { reportForeignGroup } from '../../pipeline/foreign-group.js';
import type { OutboundContext, OutboundMiddleware } from '../../pipeline/outbound-context.js';

const optionsSchema = z.strictObject({ maxWaitMs: z.int32().min(0).optional() });

/**
 * Waits out a platform's rate limit and sends again, for at most `maxWaitMs` (default 30 s) of waiting in all.
 * A longer wait is left to the caller, who gets the platform's error.
 *
 * @example channel.outbound.use(retryRateLimit());
 */
export function retryRateLimit(options: { maxWaitMs?: number } = {}): OutboundMiddleware {
  checkOptions('retryRateLimit', optionsSchema, options);
  const { maxWaitMs = 30_000 } = options;

  return async function retryRateLimit(ctx, next) {
    // The stream's next update will have more to show.
    if (ctx.partial) return next();
    // Later steps may edit both, and each try starts from the same point.
    const [message, state] = [{ ...ctx.message }, { ...ctx.state }];
    let waitedMs = 0;
    for (let retries = 0; ; retries++) {
      try {
        return await (retries === 0 ? next() : ctx.send({ ...message }));
      } catch (error) {
        const failure = readFailure(error, ctx.clock.now());
        if (!isRateLimit(error, failure)) throw error;
        // The growing minimum keeps a run of tiny delays from becoming a flood of requests.
        const delayMs = Math.max(failure.retryAfterMs ?? 1000 * 2 ** retries, 100 * (retries + 1));
        waitedMs += delayMs;
        if (!(waitedMs <= maxWaitMs && (await wait(ctx, delayMs)))) throw error;
        ctx.state = { ...state };
        reportForeignGroup(ctx, next);
      }
    }
  };
}

/** An outage that delivered nothing, and that is a 429 or names its end. */
function isRateLimit(error: unknown, { kind, retryAfterMs }: Failure): boolean {
  if (!(error instanceof ChatError) || error.mayBeDelivered || kind !== 'outage') return false;
  return retryAfterMs !== undefined || statusOf(error) === 429;
}

/** Resolves to false, early, if the send is aborted or the channel stops. */
async function wait({ clock, signal, stopping }: OutboundContext, ms: number): Promise<boolean> {
  if (stopping.aborted || signal.aborted) return false;
  // AbortSignal.any would leave a record on the channel's long-lived signal.
  const either = new AbortController();
  const abort = () => either.abort();
  for (const source of [signal, stopping]) source.addEventListener('abort', abort);
  const waited = await sleep(clock, ms, either.signal);
  for (const source of [signal, stopping]) source.removeEventListener('abort', abort);
  return waited;
}
