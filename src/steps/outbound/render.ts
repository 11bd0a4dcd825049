import { z } from 'zod';
import { type NoticeTexts, noticeTextsSchema, replacementsIn } from '../../core/approval-texts.js';
import { ValidationError } from '../../core/errors.js';
import { checkOptions, functionSchema } from '../../core/options.js';
import { paragraphs } from '../../core/outgoing.js';
import type { OutboundContext, OutboundMiddleware } from '../../pipeline/outbound-context.js';
import { type ApprovalUrl, noticeWithButtons, noticeWithLink } from './notice.js';
import { checkLimit } from './text-limit.js';

interface RenderOptions {
  approvalUrl?: ApprovalUrl;
  texts?: NoticeTexts;
}

const optionsSchema = z.strictObject({ approvalUrl: functionSchema.optional(), texts: noticeTextsSchema.optional() });

/** Sets `ctx.text`. A message above the limit is refused; an approval gets buttons, or else a link. */
export function render(options: RenderOptions = {}): OutboundMiddleware {
  checkOptions('render', optionsSchema, options);

  return async function render(ctx, next) {
    const text = await textOf(ctx, options);
    const { files, buttons } = ctx.message;
    ctx.checkExtras(ctx.message);
    checkLimit(ctx, text);
    const filesAlone = files?.length && !buttons?.length;
    if (!text.trim() && !filesAlone) throw new ValidationError('The message has no text to send.');
    ctx.text = text;
    await next();
  };
}

function textOf(ctx: OutboundContext, { approvalUrl, texts }: RenderOptions): string | Promise<string> {
  const { message } = ctx;
  if (message.kind === 'message') return paragraphs(message.title, message.body);
  const replaced = replacementsIn(ctx, texts);
  const notice = noticeWithButtons(ctx, message, replaced);
  if (!notice) return noticeWithLink(ctx, message, replaced, approvalUrl);
  ctx.message = { ...message, format: notice.format, buttons: notice.buttons };
  return notice.text;
}
