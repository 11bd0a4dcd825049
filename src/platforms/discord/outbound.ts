import { defuseEmoji, defuseMentions } from '../../text/escapes.js';
import { keepAnswers, toMs, withAnswer } from '../adapter-error.js';
import { type Draft, type Outbound, type Post, toPost } from '../outbound.js';
import { relyOn, wrap } from '../wrap.js';
import { buttonProblem, toComponents } from './buttons.js';
import { toDiscord } from './markdown.js';
import { NO_PINGS, type Uploader, upload } from './upload.js';

/** `fields` join the message's payload. */
type RichPost = Post & { fields?: object };

interface Inside extends Uploader {
  formatConverter?: { renderPostable(post: Post): string };
  buildMessagePayload(post: RichPost, options?: unknown): { payload: object };
}

/** Slow mode and other rate limits, sending that is switched off for a while, and overload. */
const TEMPORARY = new Set<unknown>([20016, 20028, 20029, 40003, 40004, 40062, 130000]);
/** A boosted server takes more, but nothing says which one is. */
const MAX_FILE_MB = 10;
const SUPPRESS_EMBEDS = 4;

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    keepAnswers(adapter);
    // Discord finds `@everyone` even inside a link, and the adapter finds mentions in some addresses.
    wrap(adapter, 'buildMessagePayload', (build) => (post, options) => {
      const built = post.escaped ? { payload: { content: post.raw, ...NO_PINGS } } : build(post, options);
      return { ...built, payload: { ...built.payload, ...post.fields } };
    });
    relyOn(adapter, 'resolveBotToken', 'resolveThreadChannelId');
  },

  // The adapter cuts anything longer, silently.
  maxChars: 2000,
  escape: (text) => defuseEmoji(defuseMentions(text)),
  rewrite: (raw, adapter) => adapter.formatConverter?.renderPostable({ raw }),
  markdown: (blocks) => ({ text: toDiscord(blocks) }),
  post: (adapter, threadId, draft) => adapter.postMessage(threadId, toRichPost(draft)),

  edits: {
    edit: (adapter, threadId, id, draft) => withAnswer(() => adapter.editMessage(threadId, id, toRichPost(draft))),
    remove: (adapter, threadId, id) => withAnswer(() => adapter.deleteMessage(threadId, id)),
    // A channel takes about five in five seconds.
    everyMs: () => 1200,
  },
  files: {
    problem: ({ data }) => (data.length > MAX_FILE_MB * 2 ** 20 ? `Discord takes up to ${MAX_FILE_MB} MB` : undefined),
    upload: (adapter, threadId, file) => withAnswer(() => upload(adapter, threadId, file)),
  },
  buttons: { links: true, problem: buttonProblem },
  react: (adapter, threadId, messageId, emoji) => withAnswer(() => adapter.addReaction(threadId, messageId, emoji)),
  typing: (adapter, threadId) => withAnswer(() => adapter.startTyping(threadId)),

  readError(error: { originalError?: { code?: number; message?: string } }) {
    // The inner error's message is the body of the answer, which a proxy's may not make JSON.
    const { code, message = '' } = error.originalError ?? {};
    const seconds = /"retry_after":\s*([\d.]+)/.exec(message)?.[1];
    return { code, temporary: TEMPORARY.has(code), retryAfterMs: toMs(seconds) };
  },
};

/** An edit keeps any field that it leaves out. An embed would fetch whatever URL a model wrote. */
function toRichPost(draft: Draft): RichPost {
  const flags = draft.kind === 'markdown' ? SUPPRESS_EMBEDS : 0;
  return { ...toPost(draft), fields: { components: toComponents(draft.buttons), flags } };
}
