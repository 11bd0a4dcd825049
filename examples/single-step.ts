import type { IntakeMiddleware } from 'chatlane';

/** Skips a message that was sent too long ago to deserve an answer. */
export function skipStale(maxAgeMs: number): IntakeMiddleware {
  return async function skipStale(ctx, next) {
    const { sentAt } = ctx.payload.message;
    if (sentAt && ctx.clock.now() - Date.parse(sentAt) > maxAgeMs) {
      ctx.outcome = { status: 'skipped', reason: 'stale' };
      return;
    }
    await next();
  };
}
