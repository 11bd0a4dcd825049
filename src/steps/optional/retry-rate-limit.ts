import { z } from 'zod';
import { ChatError, checkOptions, type OutboundMiddleware, readFailure, sleep } from '../public.js';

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
        return await (retries === 0 ? next() : ctx.send({ ...message }, next));
      } catch (error) {
        const { kind, status, retryAfterMs } = readFailure(error, ctx.clock.now());
        const deliveredNothing = error instanceof ChatError && !error.mayBeDelivered;
        const isRateLimit = kind === 'outage' && (status === 429 || retryAfterMs !== undefined);
        if (!deliveredNothing || !isRateLimit) throw error;
        // The growing minimum keeps a run of tiny delays from becoming a flood of requests.
        const delayMs = Math.max(retryAfterMs ?? 1000 * 2 ** retries, 100 * (retries + 1));
        waitedMs += delayMs;
        if (waitedMs > maxWaitMs || !(await sleep(ctx.clock, delayMs, ctx.signal, ctx.stopping))) throw error;
        ctx.state = { ...state };
      }
    }
  };
}
