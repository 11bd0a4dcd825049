import { CHAT_REQUEST_ERROR_CODE, CHAT_TEXT_MAX_CHARS } from '../core/constants.js';
import { ChatError } from '../core/errors.js';
import type { OutboundContext } from '../pipeline/outbound-context.js';
import type { Link } from './ingress.js';

/** How text goes out through one adapter to one thread: its limit, its escapes and its errors. */
export function adapterSending(
  { name, adapter, quirks }: Link,
  threadId: string,
  { channel, escapeText }: { channel: { name: string }; escapeText: boolean },
): Pick<OutboundContext, 'maxChars' | 'fits' | 'adapterPost'> {
  const maxChars = Math.min(CHAT_TEXT_MAX_CHARS, quirks.maxChars ?? Infinity);
  const asSent = (text: string) => (escapeText && quirks.escape ? quirks.escape(text) : text);
  return {
    maxChars,
    fits: (text) => text.length <= maxChars && asSent(text).length <= maxChars,
    adapterPost: (text) => async () => {
      try {
        return await adapter.postMessage(threadId, { raw: asSent(text) });
      } catch (cause) {
        const failure = quirks.sendFailure?.(cause);
        if (!failure) throw cause;
        const message = `Channel "${channel.name}", adapter "${name}": a send failed.`;
        throw new ChatError(CHAT_REQUEST_ERROR_CODE, message, { cause, ...failure });
      }
    },
  };
}
