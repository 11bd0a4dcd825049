import type { AsyncLocalStorage } from 'node:async_hooks';
import type { Post } from '../draft.js';
import { deferMarkdown, PARSER, type ParsesMarkdown } from '../lazy-markdown.js';
import type { ChannelChat, Patches } from '../patches.js';
import { wrap } from '../wrap.js';
import { type Heard, withQuotes } from './quotes.js';
import { Threads, type ThreadsInside } from './threads.js';
import { NO_PINGS, type Uploader } from './upload.js';
import { setUserAgent } from './user-agent.js';

/** `fields` join the message's payload. */
export type RichPost = Post & { fields?: object };

type Sent = { id: string; guild_id?: string; channel_type?: number };
type Reacted = { user_id?: string; user?: object; member?: object };
type Forwarded = { type: string; timestamp?: number; data: Sent & Reacted };

const SUPPRESS_EMBEDS = 4;
const CHANNEL_TYPE = { text: 0, direct: 1 };

/** When the listener forwarded each reaction. Discord gives them no id. */
export const forwardedAt = new WeakMap<object, number | undefined>();
const threadsByAdapter = new WeakMap<object, Threads>();

export interface Inside extends Uploader, ThreadsInside {
  chat: ChannelChat | null;
  handleForwardedGatewayEvent(event: Forwarded, options?: unknown): Promise<Response>;
  formatConverter: ParsesMarkdown['formatConverter'] & { renderPostable(post: Post): string };
  webhookVerifier?: unknown;
  /** The roles whose mention counts as the bot's. */
  mentionRoleIds: string[];
  requestContext: AsyncLocalStorage<object>;
  handleGatewayMessage(message: Heard, isMentioned: boolean): Promise<void>;
  buildMessagePayload(post: RichPost, options?: unknown): { payload: { content?: string | null } };
}

export const patches: Patches<Inside> = {
  testedVersion: '4.41.0',
  needs: `${PARSER} formatConverter.renderPostable() requestContext webhookVerifier discordFetch()
    handleGatewayMessage() chat handleForwardedGatewayEvent() mentionRoleIds buildMessagePayload() apiBaseUrl
    decodeThreadId() resolveBotToken() resolveThreadChannelId() createDiscordThread() logger`,

  apply(adapter) {
    deferMarkdown(adapter);
    setUserAgent(adapter.apiBaseUrl);
    const threads = new Threads(adapter);
    threadsByAdapter.set(adapter, threads);
    // Discord finds `@everyone` even inside a link, and the adapter finds mentions in some addresses.
    wrap(adapter, 'buildMessagePayload', (build) => (post, options) => {
      const built = post.escaped ? { payload: { content: post.raw, ...NO_PINGS } } : build(post, options);
      // A preview would fetch whatever URL a model wrote. A card is an embed too, so an edit to one clears the flag.
      const flags = built.payload.content ? SUPPRESS_EMBEDS : 0;
      return { ...built, payload: { flags, ...built.payload, ...post.fields } };
    });
    // The direct listener leaves a message's type out of `raw`, so `isNotice` could not tell.
    wrap(adapter, 'handleGatewayMessage', (handle) => async (message, ...rest) => {
      const handOver = () => threads.reading(message.id, message.channel.type, () => handle(message, ...rest));
      if (!message.system) await withQuotes(message, adapter, handOver);
    });
    wrap(adapter, 'handleForwardedGatewayEvent', (handle) => (event, options) => {
      const { type, timestamp, data } = event;
      if (type === 'GATEWAY_MESSAGE_CREATE') {
        const channelType = data.channel_type ?? (data.guild_id ? CHANNEL_TYPE.text : CHANNEL_TYPE.direct);
        return threads.reading(data.id, channelType, () => handle(event, options));
      }
      if (/^GATEWAY_MESSAGE_REACTION_(ADD|REMOVE)$/.test(type) && adapter.chat?.takesReactions?.()) {
        forwardedAt.set(data, timestamp);
        // It drops a reaction whose user the listener could not look up.
        if (!data.member) data.user ??= { id: data.user_id, username: '' };
      }
      return handle(event, options);
    });
  },
  beforeStoring: (message, adapter) => threadsByAdapter.get(adapter)?.openFor(message),
  losesAnswers: true,
  rewrite: (raw, adapter) => adapter.formatConverter.renderPostable({ raw }),

  // A verifier is the user's own code, which may pass the request on.
  readsPlainly: (adapter) => !adapter.webhookVerifier,
  countMessages: ({ type }: { type?: string }) => Number(type === 'GATEWAY_MESSAGE_CREATE'),
  // In that context, it sends each post to the chat as the command's answer.
  leaveCommand: (work, { requestContext }) => requestContext.run({}, work),
};
