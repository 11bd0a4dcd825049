import { excerpt, type IntakeMiddleware } from '../public.js';

const QUOTE_MAX_CHARS = 8000;

/**
 * Adds the message that this one answers, and the one that it passes on, as `replyTo` and `forwarded`.
 * They taint the run, unless they are the bot's or the sender's own. A quote has no files, and is cut at 8,000 code units.
 *
 * @example channel.intake.after('allowMessage', includeQuotes());
 */
export function includeQuotes(): IntakeMiddleware {
  return function includeQuotes({ incoming, payload, taint }, next) {
    if (incoming.ownText !== undefined) payload.message.text = incoming.ownText;
    for (const field of ['replyTo', 'forwarded'] as const) {
      const quote = incoming[field];
      if (!quote) continue;
      payload.message[field] = excerpt(quote, QUOTE_MAX_CHARS);
      if (!quote.own && !taint.includes('quote')) taint.push('quote');
    }
    return next();
  };
}
