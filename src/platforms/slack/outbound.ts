import type { PlatformFailure } from '../../core/failure.js';
import { PLAIN, writeBlocks } from '../../text/markdown/write.js';
import { type Draft, type Outbound, type Post, toPost } from '../outbound.js';
import { reactionName } from '../reaction-names.js';
import { relyOn, wrap } from '../wrap.js';
import { buttonsProblem, SECTION_MAX_CHARS, toMessage } from './blocks.js';
import { escapeMarkup } from './markup.js';
import { REACTIONS } from './reactions.js';
import { richText } from './rich-text.js';

interface Inside {
  webClientOptions?: { retryConfig?: object; rejectRateLimitedCalls?: boolean };
  _client: { chat: Record<'postMessage' | 'update', (request: object) => Promise<{ ts: string }>> };
  withToken(request: object): Promise<object>;
  decodeThreadId(threadId: string): { channel: string; threadTs: string };
  formatConverter?: { toSlackPayload(post: Post): { text: string } };
  resolveMessageMentions(post: Post, threadId: string): Promise<Post>;
}

const FILE_MAX_BYTES = 1e9;
/** Slack refuses a call with a 200 and a name. */
const STATUS_BY_NAME: [RegExp, number][] = [
  [/^(invalid_auth|not_authed|token_\w+|account_inactive)$/, 401],
  [/^(not_in_channel|is_archived|missing_scope|no_permission|restricted_action\w*|\w*access_denied)$/, 403],
  [/^(channel|thread|message)_not_found$/, 404],
  [/^rate_?limited$/, 429],
  [/^(internal_error|fatal_error|request_timeout)$/, 500],
  [/^service_unavailable$/, 503],
];
/** The workspace is moving into an Enterprise organization. */
const TEMPORARY = /^(team_added_to_org|org_login_required)$/;
/** What its client makes of a 429 whose `retry-after` is missing, or a date. */
const ODD_RATE_LIMIT = /^Retry header did not contain a valid timeout.*retry-after header: (.*)\)$/;

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    relyOn(adapter, 'withToken', 'decodeThreadId');

    // Its client retries for half an hour: long after our timeout, and on top of the sender's own retries.
    const { retryConfig = { retries: 0 }, rejectRateLimitedCalls = true } = adapter.webClientOptions ?? {};
    Object.assign(adapter._client ?? {}, { retryConfig, rejectRateLimitedCalls });

    // It finds mentions even in some links and addresses, such as `josé@example.com`.
    wrap(adapter, 'resolveMessageMentions', (resolve) => async (post, threadId) => {
      return post.escaped ? post : resolve(post, threadId);
    });
    wrap(adapter.formatConverter, 'toSlackPayload', (convert) => (post) => {
      return post.escaped ? { text: post.raw } : convert(post);
    });
  },

  escape: escapeMarkup,
  rewrite: (raw, adapter) => adapter.formatConverter?.toSlackPayload({ raw }).text,
  markdown: (blocks) => ({ text: escapeMarkup(writeBlocks(blocks, PLAIN)), markup: richText(blocks) }),

  async post(adapter: Inside, threadId, draft) {
    const { channel, threadTs } = adapter.decodeThreadId(threadId);
    const message = await render(adapter, threadId, draft);
    const request = { channel, thread_ts: threadTs || undefined, unfurl_links: false, unfurl_media: false, ...message };
    return { id: (await adapter._client.chat.postMessage(await adapter.withToken(request))).ts };
  },

  edits: {
    async edit(adapter: Inside, threadId, ts, draft) {
      const { channel } = adapter.decodeThreadId(threadId);
      // Unlike a post, an edit is by default parsed as if a person had typed it.
      const request = { ...(await render(adapter, threadId, draft)), channel, ts, parse: 'none' };
      return adapter._client.chat.update(await adapter.withToken(request));
    },
    remove: (adapter, threadId, id) => adapter.deleteMessage(threadId, id),
    // A workspace gets about 50 edits a minute.
    everyMs: () => 1500,
  },

  files: {
    problem: ({ data }) => (data.length > FILE_MAX_BYTES ? 'Slack takes at most 1 GB' : undefined),
    upload(adapter, threadId, { name, data }) {
      const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
      return adapter.postMessage(threadId, { raw: '', files: [{ filename: name, data: bytes }] });
    },
  },

  buttons: { links: true, maxChars: SECTION_MAX_CHARS, problem: buttonsProblem },

  async react(adapter, threadId, messageId, emoji) {
    try {
      await adapter.addReaction(threadId, messageId, reactionName(REACTIONS, emoji));
    } catch (error) {
      if ((error as { data?: { error?: string } }).data?.error !== 'already_reacted') throw error;
    }
  },

  // With no status, `agentView` would mark the session as busy, which no reply undoes.
  typing: (adapter, threadId) => adapter.startTyping(threadId, 'is typing…'),

  readError(error: { code?: string; message?: string; data?: { error?: string } }): PlatformFailure {
    if (error.code === 'slack_webapi_platform_error') {
      const code = error.data?.error ?? '';
      const status = STATUS_BY_NAME.find(([names]) => names.test(code))?.[1] ?? 400;
      return { code, status, temporary: TEMPORARY.test(code) };
    }
    if (error.code === 'AUTH_FAILED') {
      return { advice: 'Give the adapter a botToken: one for several workspaces has none outside a webhook' };
    }
    const odd = ODD_RATE_LIMIT.exec(error.message ?? '');
    if (odd) return { status: 429, headers: { 'retry-after': odd[1] } };
    return error.code === 'slack_webapi_rate_limited_error' ? { status: 429 } : {};
  },
};

/** A text that is not escaped gets the adapter's rewrites, as it does in a plain post. */
async function render(adapter: Inside, threadId: string, draft: Draft): Promise<object> {
  const post = await adapter.resolveMessageMentions(toPost(draft), threadId);
  return toMessage({ ...draft, text: adapter.formatConverter?.toSlackPayload(post).text ?? post.raw });
}
