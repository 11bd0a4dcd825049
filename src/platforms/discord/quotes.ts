import type { Adapter, Message } from 'chat';
import type { Surrounding } from '../../core/messages.js';
import { orFile, toQuote, toThreadMessage, vouched, withoutAuthor } from '../quotes.js';

interface Sent {
  content?: string;
  attachments?: { content_type?: string }[];
  author?: { id: string; username?: string; global_name?: string };
  referenced_message?: Sent | null;
  /** What it forwards. Discord does not say who wrote that. */
  message_snapshots?: { message: Sent }[];
}

/** A message as discord.js gives it to the direct listener. */
export interface Heard {
  id: string;
  type?: number;
  system?: boolean;
  content: string;
  author?: { id: string; username: string; globalName?: string };
  attachments: Map<string, { contentType?: string }>;
  messageSnapshots?: Map<string, Heard>;
  reference?: { messageId: string } | null;
  channel: { type: number; messages: { cache: Map<string, Heard> } };
}

const REPLY = 19;
/** The replies and forwards that a direct listener is handing over, by bot and id. Its `raw` has neither. */
const heard = new Map<string, Sent>();

export async function withQuotes(message: Heard, { botUserId }: Adapter, handOver: () => Promise<void>) {
  if (!message.reference) return handOver();
  const key = `${botUserId}:${message.id}`;
  const answered = message.type === REPLY ? message.channel.messages.cache.get(message.reference.messageId) : undefined;
  heard.set(key, { ...toSent(message), referenced_message: answered && toSent(answered) });
  return handOver().finally(() => heard.delete(key));
}

const toSent = ({ content, author, attachments, messageSnapshots }: Heard): Sent => ({
  content,
  author: author && { id: author.id, username: author.username, global_name: author.globalName },
  attachments: [...attachments.values()].map(({ contentType }) => ({ content_type: contentType })),
  message_snapshots: [...(messageSnapshots?.values() ?? [])].map((one) => ({ message: toSent(one) })),
});

const forwards = (sent: Sent | null | undefined) => sent?.message_snapshots?.map(({ message }) => message) ?? [];
const textOf = (messages: Sent[]) => messages.flatMap(({ content }) => content || []).join('\n\n');
const kindOf = ({ attachments: [first] = [] }: Sent) =>
  first && (/^(image|video|audio)\//.exec(first.content_type ?? '')?.[1] ?? 'file');

export function readQuotes(message: Message, threadId: string, adapter: Adapter): Surrounding {
  const sent = heard.get(`${adapter.botUserId}:${message.id}`) ?? ((message.raw ?? {}) as Sent);
  const { referenced_message: answered } = sent;
  const { id, global_name, username } = answered?.author ?? {};
  // A thread has the id of the message that it was opened on.
  const thread = threadId.split(':')[3];
  return {
    ...(thread && { thread: thread === message.id ? 'start' : 'reply' }),
    ...(forwards(sent).length > 0 && { forwarded: toQuote(textOf(forwards(sent))), ownText: sent.content ?? '' }),
    ...(answered && {
      replyTo:
        forwards(answered).length > 0
          ? toQuote(textOf([answered, ...forwards(answered)]))
          : vouched(toQuote(orFile(answered.content, kindOf(answered)), id, global_name || username), message, adapter),
    }),
    ...(id !== undefined && id === adapter.botUserId && { repliesToBot: true }),
  };
}

export async function readThread(adapter: Adapter, threadId: string, before: string, limit: number) {
  const thread = threadId.split(':')[3];
  if (!thread || thread === before) return [];
  const { messages } = await adapter.fetchMessages(threadId, { limit, cursor: /^\d+$/.test(before) ? before : '' });
  return messages.map((message) => {
    // A thread's first entry only points at the message that it was opened on.
    const raw = message.raw as Sent & { id: string };
    const sent = (raw.id === message.id ? raw : raw.referenced_message) ?? raw;
    message.text = textOf([sent, ...forwards(sent)]);
    return forwards(sent).length > 0 ? withoutAuthor(message) : toThreadMessage(message);
  });
}

export function threadUnder(postedIn: string, postId: string): string | undefined {
  const [, guild, , thread] = postedIn.split(':');
  return !thread && guild !== '@me' ? `${postedIn}:${postId}` : undefined;
}
