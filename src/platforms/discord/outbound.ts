import { defuseEmoji, defuseMentions } from '../../text/escapes.js';
import { type AdapterError, readAdapterError, toMs } from '../adapter-error.js';
import type { Outbound, Post } from '../outbound.js';
import { wrap } from '../wrap.js';

interface Inside {
  formatConverter?: { renderPostable(post: Post): string };
  buildMessagePayload(post: Post, options?: unknown): { payload: object };
}

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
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

  readError(error: AdapterError) {
    // The inner error's message is the body of the answer, which a proxy's may not make JSON.
    const { code, message = '' } = error.originalError ?? {};
    const seconds = /"retry_after":\s*([\d.]+)/.exec(message)?.[1];
    return { ...readAdapterError(error), code, retryAfterMs: toMs(seconds) };
  },
};
