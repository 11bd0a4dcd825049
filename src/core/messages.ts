import type { Message } from 'chat';

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

/** `message` is a group message that does not mention the bot. */
export type ChatEvent = 'direct' | 'mention' | 'message';

/** A message as an adapter handed it over. */
export interface ChatIncoming {
  readonly adapter: string;
  readonly threadId: string;
  readonly channelId: string;
  readonly event: ChatEvent;
  readonly message: Message;
}

/** What an agent gets: plain JSON, with no platform object in it. */
export interface ChatPayload {
  adapter: string;
  event: ChatEvent;
  threadId: string;
  channelId: string;
  message: {
    id: string;
    text: string;
    author: { id: string; name?: string };
    /** An ISO date. */
    sentAt?: string;
    /** Only with `acceptAttachments`. `ref` is what its `save` returned. */
    attachments?: { type: string; name?: string; mimeType?: string; size: number; ref: Json }[];
  };
}

export function toPayload({ adapter, event, threadId, channelId, message }: ChatIncoming): ChatPayload {
  const { userId, fullName, userName } = message.author;
  const payload: ChatPayload = {
    adapter,
    event,
    threadId,
    channelId,
    message: { id: message.id, text: message.text, author: { id: userId } },
  };
  const name = fullName || userName;
  if (name) payload.message.author.name = name;
  const sent = message.metadata?.dateSent;
  if (sent instanceof Date && !Number.isNaN(sent.getTime())) payload.message.sentAt = sent.toISOString();
  return payload;
}
