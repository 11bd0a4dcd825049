import { ValidationError } from '../../core/errors.js';
import type { IntakeContext, IntakeMiddleware } from '../../pipeline/intake-context.js';

/** Refuses a message that has attachments or no text: an agent would answer only part of it. It skips a platform's notice. */
export function checkText(): IntakeMiddleware {
  return function checkText(ctx, next) {
    // A step that has given a notice another text wants it answered.
    if (ctx.incoming.notice && ctx.payload.message.text === ctx.incoming.message.text) {
      ctx.outcome = { status: 'skipped', reason: 'notice' };
      return;
    }
    const problem = findProblem(ctx);
    if (!problem) return next();
    const error = new ValidationError(`A message was refused: ${problem}.`, { unreadable: true });
    ctx.outcome = { status: 'refused', error };
  };
}

function findProblem({ incoming, payload }: IntakeContext): string | undefined {
  if (incoming.message.attachments?.length) return 'it has attachments, which only acceptAttachments lets in';
  // The payload's text, since an earlier step may have supplied one.
  const { text, forwarded } = payload.message;
  return typeof text === 'string' && (text.trim() || forwarded?.text.trim()) ? undefined : 'it has no text';
}
