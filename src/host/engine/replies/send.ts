import type { ChatChannel } from '../../../channel/chat-channel.js';
import type { SendOptions } from '../../../core/channel.js';
import type { ChannelMessage, PostedParts, SentKeys } from '../../../core/outgoing.js';
import type { Attempt } from '../attempt/attempt.js';
import type { OwedSend } from '../attempt/journal.js';
import type { PendingEffects } from '../attempt/pending-effects.js';
import type { WholeContent } from './content.js';

/** The code on whose behalf a message is sent. */
export interface Sender {
  readonly attempt: Attempt;
  readonly effects: PendingEffects;
  /** Takes the sends that fail, if the code is a tool or the work of a `once`. */
  readonly outbox?: {
    readonly failure: { cause: unknown } | undefined;
    sendOrOwe<T>(message: Owable, send: () => Promise<T>): Promise<T | 'owed'>;
  };
  /** Hears of each message to the source chat. */
  said?(position: string, content: WholeContent): void;
}

export type Owable = Omit<OwedSend, 'content'> & { content: WholeContent };
export type Destination = { channel: ChatChannel; address: string };

/**
 * Passes a message to its channel, and resolves to false if an outbound step dropped it.
 * A run that is cancelled stops before the message's next post.
 */
export async function send(
  { attempt, effects }: Sender,
  message: ChannelMessage,
  { channel, address }: Destination,
  {
    sent,
    posted,
    partial,
  }: Omit<SendOptions, 'sent'> & { sent: { has(key: string): boolean; add(key: string): unknown } },
): Promise<boolean> {
  const keys = new Set<string>();
  const watched: SentKeys = {
    has(key) {
      attempt.throwIfCancelled();
      keys.add(key);
      return sent.has(key);
    },
    add(key) {
      keys.add(key);
      return sent.add(key);
    },
  };
  const { id: runId, request } = attempt.claim;
  const options = { sent: watched, posted, partial, runId, meta: request.meta, signal: effects.abandoned };
  await attempt.send(() => channel.out(message, address, options));
  // A step that replaces `postWithTimeout` may keep no keys, and still use the default post.
  return [...keys].some((key) => sent.has(key)) || posted?.lastShown === message.key;
}

/** Sends the posts of a message that no earlier attempt has made. `record` wraps the journaling of each one. */
export async function sendOnce(
  sender: Sender,
  message: ChannelMessage,
  to: Destination,
  posted?: PostedParts,
  record: (markSent: () => Promise<void>) => Promise<unknown> = (markSent) => markSent(),
): Promise<boolean> {
  const { journal } = sender.attempt;
  const sent = {
    has: (key: string) => journal.sent(key).read() !== undefined,
    add: (key: string) => record(() => journal.sent(key).write(true)),
  };
  sender.attempt.throwIfCancelled();
  const hasStaleParts = posted?.parts.some(({ send }) => send !== message.key);
  return (sent.has(message.key) && !hasStaleParts) || send(sender, message, to, { sent, posted });
}
