import type { PlatformFailure } from '../../core/failure.js';
import { defuseEmoji, defuseMentions } from '../../text/escapes.js';
import { blocksOf, isPlain, toPost } from '../draft.js';
import { withoutSelectors } from '../emoji.js';
import type { AdapterProfile, Draft } from '../profile.js';
import { dataProblem, toKeyboard } from './buttons.js';
import type { Inside } from './inside.js';
import { isLinkable } from './links.js';
import { toEntities } from './markdown.js';
import { isNotice } from './notices.js';
import { following } from './patches.js';
import { readQuotes } from './quotes.js';
import { readReaction } from './reactions.js';

export { patches } from './patches.js';

const GROUP = /^telegram:-/;

export const profile = (adapter: Inside): AdapterProfile => ({
  // Telegram finds `@name` in plain text too.
  escape: (text) => defuseEmoji(defuseMentions(text)),
  markdown: (text) => toEntities(blocksOf(text)),
  async post(threadId, draft) {
    if (isPlain(draft)) return adapter.postMessage(threadId, toPost(draft));
    const sent = await send(adapter, threadId, 'sendMessage', (target) => ({ ...target, ...toContent(draft) }));
    return { id: adapter.encodeMessageId(String(sent.chat.id), sent.message_id) };
  },
  edits: {
    everyMs: (threadId) => (GROUP.test(threadId) ? 3000 : 1000),
    async edit(threadId, id, draft) {
      const { chatId, businessConnectionId } = adapter.resolveThreadId(homeOf(id, threadId));
      const { messageId } = adapter.decodeCompositeMessageId(id, chatId);
      const target = { chat_id: chatId, message_id: messageId, business_connection_id: businessConnectionId };
      try {
        await adapter.telegramFetch('editMessageText', { ...target, ...toContent(draft) });
      } catch (error) {
        if (!String(error).includes('message is not modified')) throw error;
      }
    },
    remove: (threadId, id) => adapter.deleteMessage(homeOf(id, threadId), id),
  },
  files: {
    maxBytes: 50 * 2 ** 20,
    // Always a document, since a photo is recompressed and loses its name.
    upload: (threadId, { name, data, mimeType }) =>
      send(adapter, threadId, 'sendDocument', (target) => {
        const form = new FormData();
        for (const [field, value] of Object.entries(target)) form.append(field, String(value));
        form.append('document', new Blob([new Uint8Array(data)], { type: mimeType }), name);
        return form;
      }),
  },
  // The limit for a label is our own: Telegram states none, and its apps cut what does not fit.
  buttons: { max: 100, labelChars: 64, links: isLinkable, problem: dataProblem },
  async reactions(threadId, messageId, emoji) {
    // A business chat has no reactions.
    if (adapter.resolveThreadId(threadId).businessConnectionId) return;
    // Telegram lists its emoji without variation selectors.
    await adapter.addReaction(threadId, messageId, withoutSelectors(emoji));
  },
  typing: (threadId) => following(threadId, (to) => adapter.startTyping(to)),
  // Telegram publishes these for messages, files included. Edits spend them too, and reactions and typing have none.
  rate: {
    posts: 30,
    perMs: 1000,
    chat: (threadId) => (GROUP.test(threadId) ? { posts: 20, perMs: 60_000 } : { posts: 1, perMs: 1000 }),
  },

  // Its webhooks come again, and the poller keeps an update until it has an outcome.
  redelivers: true,
  // A business message waits for its connection to be looked up.
  handsOverLate: adapter.businessMode,
  readError,
  readClick: ({ raw }) => ({ eventId: (raw as { id?: string }).id }),
  readReaction,
  readQuotes: (message) => readQuotes(message, adapter),
  isNotice,
});

function send(adapter: Inside, threadId: string, method: string, payloadFor: (target: object) => object) {
  const targetOf = (to: string) => adapter.buildChatTargetParams(adapter.resolveThreadId(to));
  return following(threadId, (to) => adapter.telegramFetch(method, payloadFor(targetOf(to))));
}

/** A message that followed its group is in the chat that its id names. */
function homeOf(id: string, threadId: string): string {
  const group = /^-\d+(?=:)/.exec(id)?.[0];
  return group && GROUP.test(threadId) ? `telegram:${group}` : threadId;
}

/** An edit without a keyboard removes the one that was there. */
function toContent({ kind, text, markup, buttons }: Draft) {
  return {
    text,
    ...(kind === 'markdown' && { entities: markup }),
    ...(buttons.length > 0 && { reply_markup: toKeyboard(buttons) }),
  };
}

type AdapterError = { code?: string; message?: string; resourceType?: string };

/** Telegram answers 400 for a file or a message whatever is wrong with it, so only its words tell. */
function readError({ code, message = '', resourceType }: AdapterError): PlatformFailure {
  if (resourceType === 'file') return { status: 410, advice: 'Telegram has no download path for the file' };
  if (message.includes('file is too big'))
    return { status: 413, advice: 'Telegram lets a bot download files of up to 20 MB' };
  if (message.includes('message to delete not found')) return { status: 404 };
  return code === 'VALIDATION_ERROR' ? { status: 400, temporary: message.includes('temporarily unavailable') } : {};
}
