import { CHAT_TEXT_MAX_CHARS } from '../../core/constants.js';
import type { OutboundContext } from '../../pipeline/outbound-context.js';
import type { Post } from '../../platforms/outbound.js';
import type { Link } from '../ingress.js';
import { sendFailure } from './send-failure.js';

/** Who has the last word on a text: our escapes, the adapter's rewrites, or a platform's own post. */
export type TextMode = 'escaped' | 'raw' | 'own post';

/** How text goes out through one adapter to one thread: its limit, its escapes and its errors. */
export function adapterSending(
  { name, adapter, quirks }: Link,
  threadId: string,
  { channel, textMode }: { channel: { name: string }; textMode: TextMode },
): Pick<OutboundContext, 'maxChars' | 'fits' | 'adapterPost'> {
  const maxChars = Math.min(CHAT_TEXT_MAX_CHARS, quirks.maxChars ?? Infinity);
  const escape = textMode === 'escaped' ? quirks.escape : undefined;
  const rewrite = textMode === 'raw' ? quirks.rewrite : undefined;
  const asSent = (text: string) => escape?.(text) ?? rewrite?.(text, adapter) ?? text;
  return {
    maxChars,
    fits: (text) => text.length <= maxChars && asSent(text).length <= maxChars,
    adapterPost: (text) => async () => {
      const post: Post = escape ? { raw: escape(text), escaped: true } : { raw: text };
      try {
        return await adapter.postMessage(threadId, post);
      } catch (cause) {
        if (!quirks.readError) throw cause;
        throw sendFailure(`Channel "${channel.name}", adapter "${name}"`, cause, quirks.readError(Object(cause)));
      }
    },
  };
}
