import { z } from 'zod';
import { ValidationError } from '../../core/errors.js';
import { checkOptions, functionSchema } from '../../core/options.js';
import { type ChannelMessage, paragraphs } from '../../core/outgoing.js';
import type { OutboundContext, OutboundMiddleware } from '../../pipeline/outbound-context.js';
import { checkLimit } from './text-limit.js';

/** The page on which the owner answers an approval. */
export type ApprovalUrl = (ref: { approvalId: string }) => string | Promise<string>;

type Approval = Extract<ChannelMessage, { kind: 'approval' }>;

/** Sets `ctx.text`. A message above the limit is refused; an approval's title and body are cut to fit. */
export function render(options: { approvalUrl?: ApprovalUrl } = {}): OutboundMiddleware {
  checkOptions('render', z.strictObject({ approvalUrl: functionSchema.optional() }), options);

  return async function render(ctx, next) {
    const { message } = ctx;
    const prose = paragraphs(message.title, message.body);
    const text =
      message.kind === 'approval' ? cutToFit(ctx, prose, await howToAnswer(message, options.approvalUrl)) : prose;
    ctx.checkExtras?.(message);
    checkLimit(ctx, text);
    const filesAlone = message.files?.length && !message.buttons?.length;
    if (!text.trim() && !filesAlone) throw new ValidationError('The message has no text to send.');
    ctx.text = text;
    await next();
  };
}

async function howToAnswer({ approvalId, expiresAt, options = [] }: Approval, approvalUrl?: ApprovalUrl) {
  const url = await approvalUrl?.({ approvalId });
  if (typeof url !== 'string' || !url) {
    throw new ValidationError('An approval needs a link. Pass chatChannel an approvalUrl that returns one.');
  }
  // One line each, so that a label cannot pose as the link.
  const choices = options.map(({ id, label }) => `- ${id}: ${label}`.replace(/[\n\v\f\r\x85\u2028\u2029]+/g, ' '));
  const action = choices.length > 0 ? 'Choose and approve or deny' : 'Approve or deny';
  return paragraphs(choices.join('\n'), `Expires: ${expiresAt.toISOString()}\n${action}: ${url}`);
}

function cutToFit(ctx: OutboundContext, prose: string, ending: string): string {
  const whole = paragraphs(prose, ending);
  if (ctx.fits(whole)) return whole;

  const cutAt = (length: number) => {
    const kept = prose.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
    return paragraphs(kept && `${kept}…`, ending);
  };
  // Escapes lengthen a text unevenly, so the longest cut that fits is searched for.
  let [fitting, tooLong] = [0, Math.min(prose.length, ctx.maxChars)];
  while (tooLong - fitting > 1) {
    const middle = (fitting + tooLong) >>> 1;
    if (ctx.fits(cutAt(middle))) fitting = middle;
    else tooLong = middle;
  }
  return cutAt(fitting);
}
