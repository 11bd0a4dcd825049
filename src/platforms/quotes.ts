import type { Adapter, Message } from 'chat';
import type { Quote, Surrounding, ThreadMessage } from '../core/messages.js';

/** How many messages may have come since the one in hand, where a platform cannot be asked for those before it. */
const NEWER_MESSAGES = 20;

export function toQuote(text = '', id?: string | number, name?: string): Quote {
  return id ? { text, author: { id: String(id), ...(name && { name }) } } : { text };
}

/** A quote has no files. So the text of a message that is only a file says what kind that is. */
export function orFile(text: string | undefined, kind: string | undefined): string {
  return text || (kind ? `[${kind}]` : '');
}

/** For a quote whose author the platform has set, so that the sender cannot have forged it. */
export function vouched(quote: Quote, { author }: Message, { botUserId }: Adapter): Quote & { own?: boolean } {
  const id = quote.author?.id;
  return id !== undefined && (id === author.userId || id === botUserId) ? { ...quote, own: true } : quote;
}

/** All that the SDK says of any adapter's message. */
export function sdkSurrounding({ replyTo }: Message): Surrounding | undefined {
  if (!replyTo) return undefined;
  const { author, attachments } = replyTo;
  const text = orFile(replyTo.text, attachments?.[0]?.type);
  return { replyTo: toQuote(text, author?.userId, author?.fullName), ...(author?.isMe && { repliesToBot: true }) };
}

export function toThreadMessage({ id, text, author }: Message): ThreadMessage {
  return { id, ...toQuote(text, author.userId, author.fullName), fromBot: author.isMe };
}

/** For a message that holds a forward: its words are not all its sender's. */
export function withoutAuthor({ id, text }: Message): ThreadMessage {
  return { id, text, fromBot: false };
}

/** A thread's messages before one of them, through the adapter's own method. */
export async function fetchBefore(
  adapter: Adapter,
  threadId: string,
  before: string,
  limit: number,
  read = toThreadMessage,
) {
  const { messages } = await adapter.fetchMessages(threadId, { limit: limit + NEWER_MESSAGES });
  return latestBefore(messages.map(read), before, limit);
}

export function latestBefore(messages: ThreadMessage[], before: string, limit: number): ThreadMessage[] {
  const end = messages.findIndex(({ id }) => id === before);
  return (end === -1 ? messages : messages.slice(0, end)).slice(-limit);
}
