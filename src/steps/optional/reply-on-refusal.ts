import { z } from 'zod';
import { CHAT_REQUEST_ERROR_CODE } from '../../core/constants.js';
import { ChatError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import type { IntakeContext, IntakeMiddleware } from '../../pipeline/intake-context.js';
import { messageKey } from '../../pipeline/message-key.js';
import { checkBehindAllowMessage } from '../../pipeline/placement.js';
import { hasSubscriber } from '../../pipeline/subscribers.js';

const REMEMBERED_REFUSALS = 1000;

/**
 * Tells a sender that their message was refused, so they do not wait for an answer.
 *
 * @example channel.intake.after('allowMessage', replyOnRefusal('I can only read text.'));
 */
export function replyOnRefusal(text: string): IntakeMiddleware {
  checkOptions('replyOnRefusal', z.string().regex(/\S/, 'expected the text of the reply'), text);
  // No run is stored for a refused message, so nothing else notices its redelivery.
  const answered = new Set<string>();

  async function reply(ctx: IntakeContext): Promise<void> {
    checkBehindAllowMessage(ctx, 'replyOnRefusal', "intake.after('allowMessage', …)");
    const key = messageKey(ctx, 'refusal');
    if (answered.has(key)) return;
    answered.add(key);
    if (answered.size > REMEMBERED_REFUSALS) answered.delete(answered.values().next().value as string);
    await ctx.channel.out({ kind: 'message', key, body: text }, ctx.channel.to(ctx.incoming));
  }

  return async function replyOnRefusal(ctx, next) {
    await next();
    if (!waitsInVain(ctx)) return;
    // Not awaited: a slow send would hold up the webhook's answer. A stopping channel still waits for it.
    reply(ctx).catch((cause: unknown) => {
      const message = `Channel "${ctx.channel.name}", adapter "${ctx.incoming.adapter}": the reply to a refused message failed.`;
      ctx.report(new ChatError(CHAT_REQUEST_ERROR_CODE, message, { cause }));
    });
  };
}

/** Whether a person spoke to the bot, an agent would have listened, and none got the message. */
function waitsInVain(ctx: IntakeContext): boolean {
  const { outcome, payload, incoming } = ctx;
  if (outcome?.status !== 'refused' || outcome.runs?.length) return false;
  // Nobody waits for an answer to an edit, and a live location is edited every few seconds.
  if (incoming.interaction?.type === 'edit') return false;
  const { isBot, isMe } = incoming.message.author;
  return isBot !== true && !isMe && payload.event !== 'message' && hasSubscriber(ctx);
}
