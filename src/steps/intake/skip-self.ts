import type { IntakeMiddleware } from '../../pipeline/intake-context.js';

/** Skips the bot's own messages, so it never answers itself. */
export function skipSelf(): IntakeMiddleware {
  return function skipSelf(ctx, next) {
    if (!ctx.incoming.message.author.isMe) return next();
    ctx.outcome = { status: 'skipped', reason: 'own message' };
  };
}
