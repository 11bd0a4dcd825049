import { toError, ValidationError } from '../../core/errors.js';
import { ID_RULE, isId } from '../../core/ids.js';
import type { IntakeMiddleware } from '../../pipeline/intake-context.js';

/** Refuses a message whose ids cannot make a key, or whose chat cannot be given an address. */
export function validateIds(): IntakeMiddleware {
  return function validateIds(ctx, next) {
    const { threadId, channelId, message } = ctx.incoming;
    try {
      checkId('thread', threadId);
      checkId('channel', channelId);
      checkId('message', message.id);
      checkId('author', message.author.userId);
      ctx.channel.to(ctx.incoming);
    } catch (error) {
      ctx.outcome = { status: 'refused', error: toError(error) };
      return;
    }
    return next();
  };
}

function checkId(owner: string, id: unknown): void {
  if (!isId(id)) throw new ValidationError(`A message was refused: its ${owner} id is not ${ID_RULE}.`);
}
