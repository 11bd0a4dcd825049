import type { ChatIncoming } from '../../core/messages.js';
import { checkOptions, functionSchema } from '../../core/options.js';
import type { IntakeMiddleware } from '../../pipeline/intake-context.js';

export type MessagePredicate = (incoming: ChatIncoming) => boolean | Promise<boolean>;

/** Skips the messages that may not start runs. Steps after this one see no strangers. */
export function allowMessage(predicate: MessagePredicate): IntakeMiddleware {
  checkOptions('allowMessage', functionSchema, predicate);
  return function allowMessage(ctx, next) {
    const answer = predicate(ctx.incoming);
    if (answer === true) return next();
    return Promise.resolve(answer).then((isAllowed) => {
      if (isAllowed) return next();
      ctx.outcome = { status: 'skipped', reason: 'not allowed' };
    });
  };
}
