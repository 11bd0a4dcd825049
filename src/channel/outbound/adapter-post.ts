import { CHAT_TEXT_MAX_CHARS } from '../../core/constants.js';
import { ValidationError } from '../../core/errors.js';
import type { OutboundContext } from '../../pipeline/outbound-context.js';
import type { Post } from '../../platforms/outbound.js';
import { sendFailure } from '../../steps/outbound/send-failure.js';
import type { Link } from '../ingress.js';

export interface TextSettings {
  /** Without our escapes, the adapter's rewrites have the last word on a text. */
  escapeText: boolean;
  /** A platform's own post gets the text as it is, so that is how it is counted. */
  ownPost: boolean;
}

/** How text goes out through one adapter to one thread: its limit, its escapes and its errors. */
export function adapterSending(
  { adapter, quirks, maxChars: given = Infinity }: Link,
  sender: Pick<OutboundContext, 'channel' | 'target' | 'clock'>,
  { escapeText, ownPost }: TextSettings,
): Pick<OutboundContext, 'maxChars' | 'fits' | 'adapterPost' | 'readError'> {
  const maxChars = Math.min(CHAT_TEXT_MAX_CHARS, quirks.maxChars ?? Infinity, given);
  const escape = escapeText ? quirks.escape : undefined;
  const rewrite = escapeText ? undefined : quirks.rewrite;
  const fitsAsSent = (text: string) => (escape?.(text) ?? rewrite?.(text, adapter) ?? text).length <= maxChars;
  const readError = quirks.readError;
  return {
    maxChars,
    readError,
    fits: (text) => text.length <= maxChars && (ownPost || fitsAsSent(text)),
    adapterPost(text) {
      if (ownPost && !fitsAsSent(text)) {
        throw new ValidationError(
          `adapterPost: the text is above the limit of ${maxChars} characters, counted as sent.`,
        );
      }
      return async () => {
        const post: Post = escape ? { raw: escape(text), escaped: true } : { raw: text };
        try {
          return await adapter.postMessage(sender.target.threadId, post);
        } catch (cause) {
          throw sendFailure({ ...sender, readError }, cause);
        }
      };
    },
  };
}
