import type { ChatInstance, Message, WebhookOptions } from 'chat';
import type { Inbound } from '../inbound.js';
import { wrap } from '../wrap.js';
import { asTyped, namesBot, type TelegramMessage } from './entities.js';

interface Inside {
  chat: ChatInstance;
  runtimeMode: 'polling' | 'webhook';
  businessMode: boolean;
  messageCache: Map<string, Message[]>;
  stopPolling?(): Promise<void>;
  resolveBusinessConnection(id: string): Promise<unknown>;
  cacheMessage(message: Message): void;
  isBotMentioned(raw: TelegramMessage, text: string): boolean;
  parseTelegramMessage(raw: TelegramMessage, threadId: string, content?: unknown): Message;
  processIncomingMediaGroup(raw: TelegramMessage, threadId: string, options?: WebhookOptions): Promise<void>;
}

const CACHED_CHATS = 500;
const CACHED_PER_CHAT = 10;

export const inbound: Inbound<Inside> = {
  patch(adapter) {
    // It takes `sales@yourbot.example` for a mention, and garbles nested styles. An album's parts pass here too.
    wrap(adapter, 'parseTelegramMessage', (parse) => (raw, threadId, content) => {
      const message = parse(raw, threadId, content);
      const text = raw.text ?? raw.caption;
      if (text === undefined) return message;
      const entities = raw.entities ?? raw.caption_entities ?? [];
      message.text = asTyped(text, entities);
      // With no text, only its `mentionOnReply` rule is left.
      message.isMention &&= namesBot(text, entities, adapter) || adapter.isBotMentioned(raw, '');
      return message;
    });

    // It spends most of its time parsing each text as Markdown, for `formatted`, which few steps read.
    wrap(adapter, 'parseTelegramMessage', (parse) => (raw, threadId, content) => {
      if (content) return parse(raw, threadId, content);
      let formatted: unknown;
      return Object.defineProperty(parse(raw, threadId, { formatted: {} }), 'formatted', {
        get: () => (formatted ??= parse(raw, threadId).formatted),
        set(value) {
          formatted = value;
        },
      });
    });

    // It acknowledges an album's parts before storing them as one. Waiting for the rest is no way out, since
    // Telegram holds back a chat's next webhook until this one is answered. Polling retries an album whole.
    wrap(adapter, 'processIncomingMediaGroup', (merge) => async (raw, threadId, options) => {
      if (adapter.runtimeMode === 'polling') return merge(raw, threadId, options);
      return adapter.chat.processMessage(adapter, threadId, adapter.parseMessage(raw), options);
    });

    // It acknowledges a business message whose connection cannot be looked up. This fails the message instead.
    wrap(adapter, 'resolveBusinessConnection', (lookUp) => async (id) => {
      return lookUp(id).catch((error: unknown) =>
        adapter.chat.processMessage(adapter, id, () => Promise.reject(error)),
      );
    });

    // It keeps every message for ever, and sorts a chat's list for each new one.
    wrap(adapter, 'cacheMessage', (cache) => (message) => {
      cache(message);
      const chats = adapter.messageCache;
      const latest = chats.get(message.threadId)?.slice(-CACHED_PER_CHAT) ?? [];
      chats.delete(message.threadId);
      chats.set(message.threadId, latest);
      if (chats.size > CACHED_CHATS) chats.delete(chats.keys().next().value as string);
    });
  },

  // It claims each update before handing it over, and would then drop the redelivery that a 503 asks for.
  state: (state, adapter) => ({
    setIfNotExists: async (key, value, ttlMs) =>
      key.startsWith(`${adapter.name}:webhook-update:`) || state.setIfNotExists(key, value, ttlMs),
  }),
  readsOnlyJson: true,
  commandsAreMessages: true,
  // A business message waits for its connection to be looked up.
  handsOverLate: (adapter) => adapter.businessMode,
  // Polling on during the drain would confirm updates that the channel no longer takes.
  stopReceiving: (adapter) => adapter.stopPolling?.(),
};
