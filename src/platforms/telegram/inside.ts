import type { Adapter, FormattedContent, Logger, Message, WebhookOptions } from 'chat';
import type { ChannelChat } from '../patches.js';
import type { TelegramMessage } from './entities.js';
import type { Outcome, PolledUpdate } from './updates.js';

/** The adapter, with the private members that we use. */
export interface Inside extends Adapter {
  chat: ChannelChat;
  logger: Logger;
  runtimeMode: 'polling' | 'webhook';
  businessMode: boolean;
  allowedUserIds?: Set<string>;
  telegramFetch(method: string, payload?: object, request?: object): Promise<Sent>;
  throwTelegramApiError(method: string, status: number, body: { parameters?: { migrate_to_chat_id?: number } }): never;
  resolveThreadId(threadId: string): Thread;
  buildChatTargetParams(thread: Thread): Record<string, string | number>;
  encodeMessageId(chatId: string, messageId: number): string;
  decodeCompositeMessageId(id: string, expectedChatId: string): { messageId: number };

  formatConverter: { parseIncoming(text: string): { text: string; formatted: FormattedContent } };
  messageCache: Map<string, Message[]>;
  cacheMessage(message: Message): void;
  startTypingForPrivateMessage(): void;
  resolveBusinessConnection(id: string): Promise<unknown>;
  collectUpdateTasks(update: Update, options?: WebhookOptions): unknown;
  isBotMentioned(raw: TelegramMessage, text: string): boolean;
  parseTelegramMessage(raw: TelegramMessage, threadId: string, content?: unknown): Message;
  processIncomingMediaGroup(raw: TelegramMessage, threadId: string, options?: WebhookOptions): Promise<void>;

  webhookScope?: string;
  pollingActive: boolean;
  pollingAbortController: AbortController | null;
  ensureBotIdentity(): Promise<void>;
  fetchWebhookInfo(): Promise<unknown>;
  resolveAllowedUpdates(kinds?: string[]): string[] | undefined;
  pollingLoop(config: PollingConfig): Promise<void>;
  pollingGroup(update: PolledUpdate): string | undefined;
  processPollingUpdates(updates: PolledUpdate[], completed: Set<number>): Promise<Outcome[]>;
  stopPolling(): Promise<void>;
}

export const needs = `chat logger.error() runtimeMode businessMode allowedUserIds telegramFetch() throwTelegramApiError()
  resolveThreadId() buildChatTargetParams() encodeMessageId() decodeCompositeMessageId()
  formatConverter.parseIncoming() messageCache cacheMessage() resolveBusinessConnection() collectUpdateTasks()
  isBotMentioned() parseTelegramMessage() processIncomingMediaGroup() webhookScope pollingActive pollingAbortController
  ensureBotIdentity() resolveAllowedUpdates() pollingLoop() pollingGroup() processPollingUpdates() stopPolling()
  fetchWebhookInfo() startTypingForPrivateMessage()`;

type Sent = { message_id: number; chat: { id: number } };
type Thread = { chatId: string; businessConnectionId?: string };
export type PollingConfig = { allowedUpdates?: string[]; limit: number; timeout: number; retryDelayMs: number };
export type Reaction = { actor_chat?: TelegramMessage['sender_chat'] };
export type Update = Partial<Record<'message' | 'channel_post' | 'business_message', TelegramMessage>> & {
  update_id?: number;
  message_reaction?: Reaction;
};
