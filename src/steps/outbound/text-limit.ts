import { ValidationError } from '../../core/errors.js';
import type { OutboundContext } from '../../pipeline/outbound-context.js';

/** Refuses a text that the platform would cut or reject. */
export function checkLimit(ctx: OutboundContext, text: string): void {
  if (ctx.fits(text)) return;
  const advice = ctx.message.kind === 'approval' ? 'Shorten its options or link' : 'Shorten it, or add splitText()';
  const limit =
    ctx.message.buttons?.length && ctx.fits(text, { format: ctx.message.format })
      ? 'for a text with these buttons'
      : `of ${ctx.maxChars} characters`;
  throw new ValidationError(
    `The ${ctx.message.kind} is above the limit ${limit} on adapter "${ctx.target.adapter}", counted as sent. ${advice}.`,
  );
}
