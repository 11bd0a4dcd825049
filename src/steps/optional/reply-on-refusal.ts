import { z } from 'zod';
import {
  CHAT_REQUEST_ERROR_CODE,
  ChatError,
  checkOptions,
  type IntakeContext,
  type IntakeMiddleware,
  InvalidAgentDefinitionError,
  type Text,
  textWriter,
  ValidationError,
} from '../public.js';

export const REFUSED = "Sorry, I can't take that message.";
export const UNREADABLE = `${REFUSED} It has no text, or a file that I can't download or that is too large.`;
const MISPLACED = `Step "replyOnRefusal" stands before "allowMessage", where it would serve strangers. Add it with intake.after('allowMessage', …).`;

/**
 * Tells a sender that their message was refused, so they do not wait for an answer.
 * With `unreadable`, that text is sent instead if the message has no text, or a file that cannot be taken.
 * A step asks for it with `new ValidationError(message, { unreadable: true })`.
 *
 * @example channel.intake.after('allowMessage', replyOnRefusal('I cannot take that.', { unreadable: 'Text only.' }));
 */
export function replyOnRefusal(text: Text, options: { unreadable?: Text } = {}): IntakeMiddleware {
  checkOptions('replyOnRefusal', z.strictObject({ unreadable: z.unknown().optional() }), options);
  const refused = textWriter('replyOnRefusal', text ?? '', REFUSED);
  const unreadable =
    options.unreadable === undefined
      ? refused
      : textWriter('replyOnRefusal: "unreadable"', options.unreadable, UNREADABLE);

  async function reply(ctx: IntakeContext, body: string): Promise<void> {
    if (!ctx.allowed) throw new InvalidAgentDefinitionError(MISPLACED);
    await ctx.channel.out({ kind: 'message', key: ctx.key('refusal'), body }, ctx.channel.to(ctx.incoming));
  }

  return async function replyOnRefusal(ctx, next) {
    await next();
    const { outcome } = ctx;
    if (outcome?.status !== 'refused' || outcome.runs?.length || !expectsAnswer(ctx)) return;
    const isUnreadable = outcome.error instanceof ValidationError && outcome.error.unreadable;
    // Not awaited: a slow send would hold up the webhook's answer. A stopping channel still waits for it.
    reply(ctx, isUnreadable ? unreadable(ctx) : refused(ctx)).catch((cause: unknown) => {
      const message = `Channel "${ctx.channel.name}", adapter "${ctx.incoming.adapter}": the reply to a refused message failed.`;
      ctx.report(new ChatError(CHAT_REQUEST_ERROR_CODE, message, { cause }));
    });
  };
}

/** Whether a person spoke to the bot, and an agent would have listened. */
function expectsAnswer({ payload, incoming, subscribed }: IntakeContext): boolean {
  // Nobody waits for an answer to a reaction or an edit, and a live location is edited every few seconds.
  if (incoming.interaction?.type === 'edit' || incoming.interaction?.type === 'reaction') return false;
  const { isBot, isMe } = incoming.message.author;
  return isBot !== true && !isMe && payload.event !== 'message' && subscribed;
}
