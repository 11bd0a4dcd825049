import { defuseEmoji, defuseMentions } from '../../text/escapes.js';
import { keepAnswers, toMs } from '../adapter-error.js';
import type { Outbound, Post } from '../outbound.js';
import { wrap } from '../wrap.js';

interface Inside {
  formatConverter?: { renderPostable(post: Post): string };
  buildMessagePayload(post: Post, options?: unknown): { payload: object };
}

/** Slow mode and other rate limits, sending that is switched off for a while, and overload. */
const TEMPORARY = new Set<unknown>([20016, 20028, 20029, 40003, 40004, 40062, 130000]);

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    keepAnswers(adapter);
    // Discord finds `@everyone` even inside a link, and the adapter finds mentions in some addresses.
    wrap(adapter, 'buildMessagePayload', (build) => (post, options) => {
      if (!post.escaped) return build(post, options);
      return { payload: { content: post.raw, allowed_mentions: { parse: [] } } };
    });
  },

  // The adapter cuts anything longer, silently.
  maxChars: 2000,
  escape: (text) => defuseEmoji(defuseMentions(text)),
  rewrite: (raw, adapter) => adapter.formatConverter?.renderPostable({ raw }),

  readError(error: { originalError?: { code?: number; message?: string } }) {
    // The inner error's message is the body of the answer, which a proxy's may not make JSON.
    const { code, message = '' } = error.originalError ?? {};
    const seconds = /"retry_after":\s*([\d.]+)/.exec(message)?.[1];
    return { code, temporary: TEMPORARY.has(code), retryAfterMs: toMs(seconds) };
  },
};
