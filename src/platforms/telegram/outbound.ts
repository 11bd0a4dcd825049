import { defuseEmoji, defuseMentions } from '../../text/escapes.js';
import { keepAnswers, withAnswer } from '../adapter-error.js';
import type { Draft, Outbound } from '../outbound.js';
import { relyOn, wrap } from '../wrap.js';
import { buttonProblem, toKeyboard } from './buttons.js';
import { toEntities } from './markdown.js';

type Thread = { chatId: string; businessConnectionId?: string };
type Sent = { message_id: number; chat: { id: number } };

interface Inside {
  throwTelegramApiError(method: string, status: number, body: { parameters?: { migrate_to_chat_id?: number } }): never;
  telegramFetch(method: string, payload: object): Promise<Sent>;
  resolveThreadId(threadId: string): Thread;
  buildChatTargetParams(thread: Thread): Record<string, string | number>;
  encodeMessageId(chatId: string, messageId: number): string;
  decodeCompositeMessageId(id: string, expectedChatId: string): { messageId: number };
}

const MAX_FILE_MB = 50;
const GROUP = /^telegram:-/;

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    // A group that becomes a supergroup gets a new id. Telegram's refusal names it, and the adapter's error does not.
    wrap(adapter, 'throwTelegramApiError', (refuse) => (method, status, body) => {
      try {
        return refuse(method, status, body);
      } catch (error) {
        throw Object.assign(error as Error, { movedTo: body.parameters?.migrate_to_chat_id });
      }
    });
    wrap(adapter, 'postMessage', (post) => (threadId, message, ...rest) => {
      return following(threadId, (to) => (to === threadId ? post(to, message, ...rest) : post(to, message)));
    });
    keepAnswers(adapter);
    relyOn(adapter, 'telegramFetch', 'resolveThreadId', 'buildChatTargetParams');
    relyOn(adapter, 'encodeMessageId', 'decodeCompositeMessageId');
  },

  // Telegram finds `@name` in plain text too.
  escape: (text) => defuseEmoji(defuseMentions(text)),
  markdown: toEntities,

  async post(adapter, threadId, draft) {
    const sent = await send(adapter, threadId, 'sendMessage', (target) => ({ ...target, ...toContent(draft) }));
    return { id: adapter.encodeMessageId(String(sent.chat.id), sent.message_id) };
  },

  edits: {
    async edit(adapter, threadId, id, draft) {
      const { chatId, businessConnectionId } = adapter.resolveThreadId(homeOf(id, threadId));
      const { messageId } = adapter.decodeCompositeMessageId(id, chatId);
      const target = { chat_id: chatId, message_id: messageId, business_connection_id: businessConnectionId };
      try {
        await withAnswer(() => adapter.telegramFetch('editMessageText', { ...target, ...toContent(draft) }));
      } catch (error) {
        if (!String(error).includes('message is not modified')) throw error;
      }
    },
    remove: (adapter, threadId, id) => withAnswer(() => adapter.deleteMessage(homeOf(id, threadId), id)),
    // A chat takes one message a second, and a group 20 a minute.
    everyMs: (threadId) => (GROUP.test(threadId) ? 3000 : 1000),
  },

  files: {
    problem: ({ data }) => (data.length > MAX_FILE_MB * 2 ** 20 ? `Telegram takes up to ${MAX_FILE_MB} MB` : undefined),
    // Always a document, since a photo is recompressed and loses its name.
    upload: (adapter, threadId, { name, data, mimeType }) =>
      send(adapter, threadId, 'sendDocument', (target) => {
        const form = new FormData();
        for (const [field, value] of Object.entries(target)) form.append(field, String(value));
        form.append('document', new Blob([new Uint8Array(data)], { type: mimeType }), name);
        return form;
      }),
  },

  buttons: { links: true, problem: buttonProblem },

  async react(adapter, threadId, messageId, emoji) {
    // A business chat has no reactions.
    if (adapter.resolveThreadId(threadId).businessConnectionId) return;
    // Telegram lists its emoji without the variation selector that keyboards add.
    await withAnswer(() => adapter.addReaction(threadId, messageId, emoji.replaceAll('\uFE0F', '')));
  },
  typing: (adapter, threadId) => withAnswer(() => following(threadId, (to) => adapter.startTyping(to))),
};

function send(adapter: Inside, threadId: string, method: string, payloadFor: (target: object) => object) {
  const targetOf = (to: string) => adapter.buildChatTargetParams(adapter.resolveThreadId(to));
  return withAnswer(() => following(threadId, (to) => adapter.telegramFetch(method, payloadFor(targetOf(to)))));
}

/** Calls again where a group has moved to. */
async function following<Result>(threadId: string, call: (threadId: string) => Promise<Result>): Promise<Result> {
  try {
    return await call(threadId);
  } catch (error) {
    const { movedTo } = Object(error) as { movedTo?: number };
    if (!movedTo) throw error;
    return call(`telegram:${movedTo}`);
  }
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
    // A preview would fetch whatever URL a model wrote.
    ...(kind === 'markdown' && { entities: markup, link_preview_options: { is_disabled: true } }),
    ...(buttons.length > 0 && { reply_markup: toKeyboard(buttons) }),
  };
}
