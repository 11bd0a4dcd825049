import { defuseEmoji, defuseMentions } from '../../text/escapes.js';
import { type AdapterError, readAdapterError, toMs } from '../adapter-error.js';
import type { Post, Quirks } from '../quirks.js';
import { wrap } from '../wrap.js';

interface Inside {
  formatConverter?: { renderPostable(post: Post): string };
  buildMessagePayload(post: Post, options?: unknown): { payload: object };
}

export const discord: Quirks<Inside> = {
  patch(adapter) {
    // Discord finds `@everyone` even inside a link, and the adapter finds mentions in some addresses.
    wrap(adapter, 'buildMessagePayload', (build) => (post, options) => {
      if (!post.escaped) return build(post, options);
      return { payload: { content: post.raw, allowed_mentions: { parse: [] } } };
    });
  },
  // Its tasks are the Chat's handlers for interactions, whose answer Discord wants first.
  handsOverLate: () => false,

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
