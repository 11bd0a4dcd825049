import { type AdapterError, readAdapterError } from '../adapter-error.js';
import type { Post, Quirks, Refusal } from '../quirks.js';
import { wrap } from '../wrap.js';
import { escapeMarkup, readMarkup } from './markup.js';

interface Inside {
  agentView: boolean;
  webClientOptions?: { retryConfig?: object; rejectRateLimitedCalls?: boolean };
  _client?: object;
  formatConverter?: { toSlackPayload(post: Post): { text: string } };
  resolveMessageMentions(post: Post, threadId: string): Promise<Post>;
  resolvedContent(event: SlackEvent, text: string, attachments?: unknown): unknown;
}

interface SlackEvent {
  text?: string;
  attachments?: unknown[];
  blocks?: { type: string }[];
}

const MARK = 'slack:event-delivered:';

/** An event's text once the adapter has looked up the names in its mentions. */
const namedTexts = new WeakMap<SlackEvent, string>();

/** Slack refuses a call with a 200 and a name. */
const STATUS_BY_NAME: [RegExp, number][] = [
  [/^(invalid_auth|not_authed|token_\w+|account_inactive)$/, 401],
  [/^(not_in_channel|is_archived|missing_scope|no_permission|restricted_action\w*|\w*access_denied)$/, 403],
  [/^(channel|thread)_not_found$/, 404],
  [/^rate_?limited$/, 429],
  [/^(internal_error|fatal_error|service_unavailable|request_timeout)$/, 500],
];

export const slack: Quirks<Inside> = {
  patch(adapter) {
    // Its client retries for half an hour: long after our timeout, and on top of the sender's own retries.
    const { retryConfig = { retries: 0 }, rejectRateLimitedCalls = true } = adapter.webClientOptions ?? {};
    Object.assign(adapter._client ?? {}, { retryConfig, rejectRateLimitedCalls });

    wrap(adapter, 'resolvedContent', (build) => (event, text, attachments) => {
      if (text !== event.text) namedTexts.set(event, text);
      return build(event, text, attachments);
    });

    // It finds mentions even in some links and addresses, such as `josé@example.com`.
    wrap(adapter, 'resolveMessageMentions', (resolve) => async (post, threadId) => {
      return post.escaped ? post : resolve(post, threadId);
    });
    wrap(adapter.formatConverter, 'toSlackPayload', (convert) => (post) => {
      return post.escaped ? { text: post.raw } : convert(post);
    });
  },

  state: (state) => ({
    async get<Value>(key: string) {
      // It marks each event before handing it over, and would then drop the redelivery that a 503 asks for.
      if (key.startsWith(MARK)) return null;
      // It waits 2 s for a link's preview, out of the 3 s that Slack waits for us.
      return key.startsWith('slack:unfurls:') ? ({} as Value) : state.get<Value>(key);
    },
    async set(key, value, ttlMs) {
      if (!key.startsWith(MARK)) await state.set(key, value, ttlMs);
    },
  }),
  // A direct message in the agent view waits for a look-up in the state.
  handsOverLate: (adapter) => adapter.agentView,

  correct(message, adapter) {
    // It starts even if `auth.test` fails, and then takes its own messages for another bot's.
    if (!adapter.botUserId && message.author.isBot === true) message.author.isMe = true;

    // Its text has been through Markdown: `2*3*4` is `234`, and a link with a label has lost its URL.
    const event = message.raw as SlackEvent | undefined;
    if (typeof event?.text !== 'string') return;
    const hasMore = event.attachments?.length || event.blocks?.some(({ type }) => type.endsWith('table'));
    const more = hasMore ? adapter.parseMessage({ ...event, text: '' }).text : '';
    message.text = [readMarkup(namedTexts.get(event) ?? event.text), more].filter(Boolean).join('\n\n');
  },

  escape: escapeMarkup,
  rewrite: (raw, adapter) => adapter.formatConverter?.toSlackPayload({ raw }).text,

  readError(error: AdapterError & { statusCode?: number; data?: { error?: string } }): Refusal {
    const code = error.data?.error;
    if (code) return { code, status: STATUS_BY_NAME.find(([names]) => names.test(code))?.[1] ?? 400 };
    const refusal = readAdapterError(error);
    if (error.code === 'AUTH_FAILED') {
      return {
        ...refusal,
        advice: 'Give the adapter a botToken: one for several workspaces has none outside a webhook',
      };
    }
    const limited = error.code === 'slack_webapi_rate_limited_error';
    return { ...refusal, status: limited ? 429 : (error.statusCode ?? refusal.status) };
  },
};
