import type { IntakeMiddleware } from 'chatlane';

/** Skips the messages that arrive outside the given hours, in UTC. */
export function officeHours(from: number, until: number): IntakeMiddleware {
  return async function officeHours(ctx, next) {
    const hour = new Date(ctx.clock.now()).getUTCHours();
    if (hour >= from && hour < until) await next();
    else ctx.outcome = { status: 'skipped', reason: 'closed' };
  };
}
