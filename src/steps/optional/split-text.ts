import { z } from 'zod';
import { ValidationError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { reportForeignGroup } from '../../pipeline/foreign-group.js';
import type { OutboundContext, OutboundMiddleware } from '../../pipeline/outbound-context.js';
import { textParts } from '../../text/text-parts.js';

/**
 * Sends a long message as parts that fit, in order. One that needs more than `maxParts` (default 100) is refused whole.
 *
 * @example channel.outbound.use(splitText());
 */
export function splitText(options: { maxParts?: number } = {}): OutboundMiddleware {
  checkOptions('splitText', z.strictObject({ maxParts: z.int().min(1).optional() }), options);
  const { maxParts = 100 } = options;

  return async function splitText(ctx, next) {
    const { title, files, buttons, ...message } = ctx.message;
    const heading = title ? `${title}\n\n` : '';
    const text = message.body ? heading + message.body : (title ?? '');
    if (message.kind === 'approval' || ctx.fits(text)) return next();

    const parts = split(ctx, text, heading.length, maxParts);
    // Nothing but spaces, which the next steps refuse.
    if (parts.length === 0) return next();
    ctx.checkExtras(ctx.message);
    reportForeignGroup(ctx, next);
    for (const [index, part] of parts.entries()) {
      const titled = index === 0 && title && part.startsWith(heading) && part !== heading;
      await ctx.send({
        ...message,
        ...(titled ? { title, body: part.slice(heading.length) } : { body: part }),
        ...(files && index === 0 && { files }),
        ...(buttons && index === parts.length - 1 && { buttons }),
        // Hosts store the keys of what has arrived, so this recipe never changes.
        key: `${message.key}#part-${index + 1}`,
      });
    }
  };
}

function split(ctx: OutboundContext, text: string, bodyStart: number, maxParts: number): string[] {
  const tooLong = () =>
    new ValidationError(
      `The message needs more than ${maxParts} parts of ${ctx.maxChars} characters on adapter "${ctx.target.adapter}"; nothing was sent. Shorten it, or raise splitText's maxParts.`,
    );
  // Twice the room, since the spaces at the cuts take up none. This refuses a huge text unread.
  if (text.length > 2 * maxParts * ctx.maxChars) throw tooLong();
  const parts: string[] = [];
  for (const part of textParts(text, bodyStart, ctx)) {
    if (parts.push(part) > maxParts) throw tooLong();
  }
  return parts;
}
