import type { AsyncLocalStorage } from 'node:async_hooks';
import type { EventEmitter } from 'node:events';
import type { Adapter, FormattedContent, Logger, Message, WebhookOptions } from 'chat';
import type { Post } from '../draft.js';
import type { ParsesMarkdown } from '../lazy-markdown.js';
import type { ChannelChat } from '../patches.js';

/** The adapter, with the private members that we use. */
export interface Inside extends Adapter {
  chat: ChannelChat | null;
  logger: Logger;
  agentView: boolean;
  webhookVerifier?: unknown;
  webClientOptions?: { retryConfig?: object; rejectRateLimitedCalls?: boolean };
  _client: {
    auth: { test: Call<unknown> };
    chat: Record<'postMessage' | 'update', Call<{ ts: string }>> & { getPermalink: Call<{ permalink?: string }> };
    conversations: { replies: Call<RepliesPage> };
    oauth: { v2: { access: Call<{ refresh_token?: string }> } };
  };
  withToken: Call<object>;
  getUser: NonNullable<Adapter['getUser']>;
  openDM(userId: string): Promise<string>;
  decodeThreadId(threadId: string): { channel: string; threadTs: string };

  formatConverter: ParsesMarkdown['formatConverter'] & { toSlackPayload(post: Post): { text: string } };
  content(event: SlackEvent, text: string): FormattedContent;
  resolvedContent(event: SlackEvent, text: string): unknown;
  parseSlackMessage(event: SlackEvent, threadId: string): Promise<Message>;
  parseSlackMessageSync(event: SlackEvent, threadId: string): Message;
  enrichLinks(links: unknown[]): Promise<unknown[]>;
  resolveInlineMentions(text: string): Promise<string>;
  resolveMessageMentions(post: Post, threadId: string): Promise<Post>;
  isMessageFromSelf(event: { user?: string }): boolean;
  handleReactionEvent(event: SlackReaction, options?: WebhookOptions): Promise<void>;
  dispatchInteractivePayload(click: Click, options?: object): Response | Promise<Response>;
  handleSlashCommand(form: URLSearchParams, options?: object): Promise<Response>;

  defaultBotTokenProvider: unknown;
  encryptionKey: unknown;
  requestContext: AsyncLocalStorage<Context>;
  installationProvider?: { getInstallation(id: string, isEnterpriseInstall: boolean): Promise<Installation | null> };
  getInstallation(id: string): Promise<Installation | null>;
  setInstallation(id: string, installation: Installation): Promise<void>;
  deleteInstallation(id: string): Promise<void>;
  resolveTokenForTeam(id: string, isEnterpriseInstall?: boolean): Promise<Context | null>;
  resolveEventRequestContext(envelope: Envelope): Promise<Context | string>;

  socketClient: SocketClient | null;
  socketTransportOptions(): { clientOptions?: object; autoReconnectEnabled?: boolean };
  startSocketMode(): Promise<void>;
  startSocketModeListener(options: object, ms?: number, signal?: AbortSignal, webhookUrl?: string): Promise<Response>;
  disconnect(): Promise<void>;
  routeSocketEvent(body: Envelope, type: string, ack: Ack, options?: WebhookOptions, retry?: number): Promise<void>;
}

export const needs = `chat logger agentView webClientOptions _client.auth.test() _client.chat _client.chat.getPermalink()
  _client.conversations.replies() _client.oauth.v2.access() withToken() getUser() decodeThreadId()
  formatConverter.toAst() formatConverter.toSlackPayload() content() resolvedContent() parseSlackMessage()
  parseSlackMessageSync() enrichLinks() resolveInlineMentions() resolveMessageMentions() isMessageFromSelf()
  handleReactionEvent() dispatchInteractivePayload() handleSlashCommand() defaultBotTokenProvider encryptionKey
  requestContext.run() requestContext.getStore() installationProvider getInstallation() setInstallation()
  deleteInstallation() resolveTokenForTeam() resolveEventRequestContext() socketClient socketTransportOptions()
  startSocketMode() disconnect() routeSocketEvent() startSocketModeListener() lookupUser()`;

type Call<Answer> = (request: object) => Promise<Answer>;
type Ack = (answer?: unknown) => Promise<void>;
type Installation = { botToken: string; botUserId?: string };
type Click = { channel?: { id?: string }; container?: { channel_id?: string } };
export type SocketClient = EventEmitter & { start(): Promise<unknown> };

export interface SlackEvent {
  type?: string;
  subtype?: string;
  text?: string;
  attachments?: unknown[];
  blocks?: { type: string }[];
}

export interface SlackReaction {
  type: string;
  user: string;
  reaction: string;
  event_ts?: string;
  item: { type: string; channel: string; ts: string };
}

export interface RepliesPage {
  messages?: { ts: string; text?: string }[];
  has_more?: boolean;
  response_metadata?: { next_cursor?: string };
}

/** One installation, as a channel's events name it. It has no token. */
export interface Workspace {
  /** A workspace's id, or an Enterprise organization's. */
  installationId: string;
  isEnterpriseInstall?: boolean;
  teamId?: string;
  contextTeamId?: string;
  botUserId?: string;
}

/** What the adapter keeps for a request. */
export interface Context extends Partial<Workspace> {
  token: string;
  /** Ours. In a shared channel the app has a bot user in each workspace. */
  botUserIds?: (string | undefined)[];
}

export type Envelope = {
  type?: string;
  event_time?: number;
  event?: { type?: string; channel?: unknown; item?: { channel?: unknown }; tokens?: { bot?: string[] } };
};
