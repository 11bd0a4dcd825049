import type { IntakeMiddleware } from '../public.js';

/** Skips messages from other bots, so two bots cannot answer each other forever. */
export function skipBots(): IntakeMiddleware {
  return function skipBots(ctx, next) {
    if (ctx.incoming.message.author.isBot !== true) return next();
    ctx.outcome = { status: 'skipped', reason: 'bot' };
  };
}
