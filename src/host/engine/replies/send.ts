import type { ChatChannel } from '../../../channel/chat-channel.js';
import type { SendOptions } from '../../../core/channel.js';
import type { ChannelMessage, PostedParts, SentKeys } from '../../../core/outgoing.js';
import type { Scope } from '../attempt/scope.js';

export type Sender = Pick<Scope, 'attempt' | 'effects'>;
export type Destination = { channel: ChatChannel; address: string };

/** Passes a message to its channel. A run that is cancelled stops before the message's next post. */
export function send(
  { attempt, effects }: Sender,
  message: ChannelMessage,
  { channel, address }: Destination,
  { sent, posted, partial }: SendOptions & { sent: SentKeys },
): Promise<void> {
  const has = (key: string) => {
    attempt.throwIfCancelled();
    return sent.has(key);
  };
  const { id: runId, request } = attempt.claim;
  const options = { posted, partial, runId, meta: request.meta, signal: effects.abandoned };
  return attempt.send(() => channel.out(message, address, { sent: { has, add: (key) => sent.add(key) }, ...options }));
}

/** Sends the posts of a message that no earlier attempt has made. `record` wraps the journaling of each one. */
export async function sendOnce(
  sender: Sender,
  message: ChannelMessage,
  to: Destination,
  posted?: PostedParts,
  record: (markSent: () => Promise<void>) => Promise<unknown> = (markSent) => markSent(),
): Promise<void> {
  const { journal } = sender.attempt;
  const sent = {
    has: (key: string) => journal.sent(key).read() !== undefined,
    add: (key: string) => record(() => journal.sent(key).write(true)),
  };
  sender.attempt.throwIfCancelled();
  const hasStaleParts = posted?.parts.some(({ send }) => send !== message.key);
  if (!sent.has(message.key) || hasStaleParts) await send(sender, message, to, { sent, posted });
}
