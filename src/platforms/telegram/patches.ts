import { lazyTree, parseOnRead } from '../lazy-markdown.js';
import type { Patches } from '../patches.js';
import { wrap } from '../wrap.js';
import { allCaptions, noteCaption, readPart } from './albums.js';
import { asAuthor, asTyped, namesBot, type TelegramMessage } from './entities.js';
import { laterBotOf, rememberFirstBot } from './identity.js';
import { type Inside, needs, type Update } from './inside.js';
import { checkNotErased, pollPastSlowChats } from './polling.js';
import { tellPollingProblems } from './problems.js';
import { lookUpReaction, noteForReactions } from './reactions.js';
import { explainStart } from './start.js';

const UPDATE_KINDS = [
  'message',
  'edited_message',
  'channel_post',
  'edited_channel_post',
  'callback_query',
  'message_reaction',
];
const CACHED_CHATS = 500;
const CACHED_PER_CHAT = 10;

/** The messages that came as new. One that was edited while it waited at Telegram has an edit date all the same. */
const fresh = new WeakSet<object>();

export const patches: Patches<Inside> = {
  testedVersion: '4.45.0',
  needs,

  apply(adapter) {
    explainStart(adapter);
    noteForReactions(adapter);
    pollPastSlowChats(adapter, tellPollingProblems(adapter));
    rememberFirstBot(adapter);

    // It shows typing for every direct message, before anyone has allowed its sender.
    adapter.startTypingForPrivateMessage = () => {};

    // A poll that names no kinds gets those that the token was last used with.
    wrap(adapter, 'resolveAllowedUpdates', (resolve) => (kinds) => resolve(kinds?.length ? kinds : UPDATE_KINDS));

    // It takes `sales@yourbot.example` for a mention, and garbles nested styles. An album's parts pass here too.
    wrap(adapter, 'parseTelegramMessage', (parse) => (raw, threadId, content) => {
      const message = parse(raw, threadId, content);
      // Whoever writes as a group or a channel comes as one of Telegram's own bots, the same in every chat.
      if (raw.from && raw.sender_chat) message.author = asAuthor(raw.sender_chat);
      const text = raw.text ?? raw.caption;
      if (text === undefined) return message;
      const entities = raw.entities ?? raw.caption_entities ?? [];
      message.text = asTyped(text, entities);
      // With no text, only its `mentionOnReply` rule is left.
      message.isMention &&= namesBot(text, entities, adapter) || adapter.isBotMentioned(raw, '');
      if (raw.media_group_id) noteCaption(message);
      return message;
    });

    wrap(adapter, 'collectUpdateTasks', (collect) => (update, options) => {
      const raw = update.message ?? update.channel_post ?? update.business_message;
      if (raw && 'edit_date' in raw) fresh.add(raw);
      return collect(update, options);
    });

    // It spends most of its time parsing each text as Markdown, for `formatted`, which few steps read.
    wrap(adapter.formatConverter, 'parseIncoming', (parse) => (text) => ({
      text,
      formatted: lazyTree(() => parse(text).formatted),
    }));

    // It acknowledges an album's parts before storing them as one. Waiting for the rest is no way out, since
    // Telegram holds back a chat's next webhook until this one is answered. Polling retries an album whole.
    wrap(adapter, 'processIncomingMediaGroup', (merge) => async (raw, threadId, options) => {
      if (adapter.runtimeMode === 'polling') return merge(raw, threadId, options);
      const { chat } = adapter;
      return chat.processMessage(adapter, threadId, () => readPart(raw, adapter, chat.getState()), options);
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

    // A preview would fetch whatever URL a model wrote, and the adapter has no setting for it.
    wrap(adapter, 'telegramFetch', (call) => (method, payload, ...rest) => {
      const hasPreview = method === 'sendMessage' || method === 'editMessageText';
      return call(method, hasPreview ? { link_preview_options: { is_disabled: true }, ...payload } : payload, ...rest);
    });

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
  },
  losesAnswers: true,

  // It claims each update before handing it over, and would then drop the redelivery that a 503 asks for.
  state: (state, adapter, watch) => ({
    async setIfNotExists(key, value, ttlMs) {
      if (!key.startsWith(`${adapter.name}:webhook-update:`)) return state.setIfNotExists(key, value, ttlMs);
      watch.hidMark();
      return true;
    },
  }),
  marksEvents: true,
  readsPlainly: () => true,
  commandsAreMessages: true,
  isEdit: ({ metadata, raw }) => metadata?.edited === true && !fresh.has(raw as object),
  lookUpReaction,
  passesOptions: true,
  laterBotOf,
  beforeStoring: checkNotErased,
  // Polling on during the drain would confirm updates that the channel no longer takes.
  stopReceiving: (adapter) => adapter.stopPolling(),

  countMessages({ message, channel_post, business_message: business }: Update, { allowedUserIds }) {
    // In a business chat, only the customer writes to the bot.
    const fromCustomer = business?.from?.id === business?.chat?.id ? business : undefined;
    const sent = message ?? channel_post ?? fromCustomer;
    return Number(sent !== undefined && (allowedUserIds?.has(String(sent.from?.id)) ?? true));
  },

  correct(message, { formatConverter }) {
    if ((message.raw as TelegramMessage | undefined)?.media_group_id && message.attachments.length > 1) {
      message.text = allCaptions(message);
      message.formatted = formatConverter.parseIncoming(message.text).formatted;
    }
    parseOnRead(message);
  },
};

/** Calls again where a group has moved to. */
export async function following<Result>(
  threadId: string,
  call: (threadId: string) => Promise<Result>,
): Promise<Result> {
  try {
    return await call(threadId);
  } catch (error) {
    const { movedTo } = Object(error) as { movedTo?: number };
    if (!movedTo) throw error;
    return call(`telegram:${movedTo}`);
  }
}
