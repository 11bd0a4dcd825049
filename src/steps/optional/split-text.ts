import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { checkOptions, type OutboundMiddleware, splitMessage, ValidationError } from '../public.js';

/**
 * Sends a long message as parts that fit, in order. One that needs more than `maxParts` (default 100) is refused.
 *
 * @example channel.outbound.use(splitText());
 */
export function splitText(options: { maxParts?: number } = {}): OutboundMiddleware {
  checkOptions('splitText', z.strictObject({ maxParts: z.int().min(1).optional() }), options);
  const { maxParts = 100 } = options;

  return async function splitText(ctx, next) {
    const { message, maxChars } = ctx;
    const text = [message.title, message.body].filter(Boolean).join('\n\n');
    if (message.kind === 'approval' || ctx.fits(text)) return next();

    // A stream has posted its text so far, and an edit has an earlier text.
    const outcome = message.replaces?.ids.length
      ? 'the chat keeps the text that was posted before'
      : 'nothing was sent';
    const tooLong = () =>
      new ValidationError(
        `The message needs more than ${maxParts} parts of ${maxChars} characters on adapter "${ctx.target.adapter}"; ${outcome}. Shorten it, or raise splitText's maxParts.`,
      );
    // Refuses a huge text without reading it. The factor allows for the white space that is dropped at the cuts.
    if (text.length > 2 * maxParts * maxChars) throw tooLong();
    const parts = [];
    for await (const part of splitMessage(message, ctx)) if (parts.push(part) > maxParts) throw tooLong();
    // The text is all white space, which the next steps refuse.
    if (parts.length === 0) return next();

    ctx.checkExtras(message);
    for (const [index, part] of parts.entries()) {
      // An unchanged part of a stream is converted but needs no request, so nothing else would let other work run.
      if (message.format === 'markdown') await setImmediate();
      // Hosts store the keys of what has arrived, so this recipe never changes.
      await ctx.send({ ...part, key: `${message.key}#part-${index + 1}` }, next);
    }
  };
}
