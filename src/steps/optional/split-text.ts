import { z } from 'zod';
import { ValidationError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import type { Extras } from '../../core/outgoing.js';
import { reportForeignGroup } from '../../pipeline/foreign-group.js';
import type { OutboundContext, OutboundMiddleware } from '../../pipeline/outbound-context.js';
import { markdownParts } from '../../text/markdown/parts.js';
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
  const { format, buttons } = ctx.message;
  const cut = (text: string, bodyStart: number, like: Extras) => {
    const limit = { maxChars: ctx.maxChars, fits: (part: string) => ctx.fits(part, like) };
    return format === 'markdown' ? markdownParts(text, limit) : textParts(text, bodyStart, limit);
  };
  const parts: string[] = [];
  const add = (more: Iterable<string>) => {
    for (const part of more) if (parts.push(part) > maxParts) throw tooLong();
  };
  add(cut(text, bodyStart, { format }));
  // Beside buttons, a platform may take less text.
  const last = parts.at(-1);
  if (last && buttons?.length && !ctx.fits(last, { format, buttons })) {
    parts.pop();
    add(cut(last, parts.length === 0 ? bodyStart : 0, { format, buttons }));
  }
  return parts;
}
