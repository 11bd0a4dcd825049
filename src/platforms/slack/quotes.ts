import type { Adapter, Message } from 'chat';
import type { Surrounding } from '../../core/messages.js';
import { toQuote, toThreadMessage, withoutAuthor } from '../quotes.js';
import { readError } from './errors.js';
import type { Inside, RepliesPage } from './inside.js';
import { readMarkup } from './markup.js';
import { namedTexts, patches } from './patches.js';

interface Attachment {
  is_share?: boolean;
  is_msg_unfurl?: boolean;
  text?: string;
  fallback?: string;
  author_id?: string;
  author_name?: string;
}

type SlackEvent = { text?: string; attachments?: Attachment[] };

const TIMESTAMP = /^\d+\.\d+$/;
const PAGE_SIZE = 1000;
const MOST_PAGES = 5;

export function readQuotes(message: Message, threadId: string): Surrounding | undefined {
  const [, channel, root] = threadId.split(':');
  const forward = readForward(message);
  if (!root || channel?.startsWith('D')) return forward;
  return { thread: root === message.id ? 'start' : 'reply', ...forward };
}

/** The text has the bot's display name. */
export function botNames({ raw }: Message, { botUserId }: Adapter): string[] {
  const event = (raw ?? {}) as SlackEvent;
  const mentions = (namedTexts.get(event) ?? event.text ?? '').match(/<@[^<>]*>/g) ?? [];
  return mentions.flatMap((mention) => (mention.startsWith(`<@${botUserId}|`) ? readMarkup(mention).slice(1) : []));
}

export async function readThread(adapter: Inside, threadId: string, before: string, limit: number) {
  const [, channel, root] = threadId.split(':');
  if (!root || root === before) return [];
  // A click's id is no timestamp.
  const latest = TIMESTAMP.test(before) ? before : undefined;
  const { events, isWhole } = await readPages(adapter, { channel, ts: root, latest, limit: PAGE_SIZE });
  const messages = await Promise.all(events.slice(-limit).map((event) => adapter.parseSlackMessage(event, threadId)));
  return messages.map((message) => {
    patches.correct?.(message, adapter);
    const read = readForward(message) ? withoutAuthor(message) : toThreadMessage(message);
    return isWhole || message !== messages.at(-1) ? read : { ...read, newerOmitted: true as const };
  });
}

/** Slack gives a thread from its start, and some apps only 15 messages a minute. The adapter takes one page for all. */
async function readPages(adapter: Inside, request: object) {
  // Each page repeats the thread's first message.
  const events = new Map<string, NonNullable<RepliesPage['messages']>[number]>();
  let page: RepliesPage | undefined;
  for (let count = 0; count < MOST_PAGES; count++) {
    const cursor = page?.response_metadata?.next_cursor;
    if (page && !cursor) break;
    try {
      page = await adapter._client.conversations.replies(await adapter.withToken({ ...request, cursor }));
    } catch (error) {
      const { status } = readError(error as Error);
      if (page && status === 429) break;
      throw Object.assign(error as Error, { status });
    }
    for (const event of page.messages ?? []) events.set(event.ts, event);
  }
  return { events: [...events.values()], isWhole: !page?.has_more };
}

/** Anyone with a token can write an attachment, so its author is never vouched for. */
function readForward(message: Message): Surrounding | undefined {
  const { text = '', attachments } = (message.raw ?? {}) as SlackEvent;
  const shared = attachments?.filter(({ is_share, is_msg_unfurl }) => is_share || is_msg_unfurl);
  if (!shared?.length) return undefined;
  const only = shared.length === 1 ? shared[0] : undefined;
  const words = shared.map(({ text, fallback }) => readMarkup(text || fallback || '')).join('\n\n');
  const forwarded = toQuote(words, only?.author_id, only?.author_name);
  // The adapter leaves an unfurl out of the text, but no other attachment.
  return shared.every(({ is_msg_unfurl }) => is_msg_unfurl) ? { forwarded } : { forwarded, ownText: readMarkup(text) };
}

export function threadUnder(postedIn: string, ts: string): string | undefined {
  const [, channel = '', root] = postedIn.split(':');
  return !root && /^[CG]/.test(channel) ? `slack:${channel}:${ts}` : undefined;
}
