import type { ChatChannel } from '../../../channel/chat-channel.js';
import type { SendOptions } from '../../../core/channel.js';
import type { ChannelMessage, PostedParts, Shown } from '../../../core/outgoing.js';
import type { StoredMessage } from '../../stores/messages.js';
import type { Attempt } from '../attempt/attempt.js';
import type { PendingEffects } from '../attempt/pending-effects.js';
import type { WholeContent } from './content.js';

/** The code on whose behalf a message is sent. */
export interface Sender {
  readonly attempt: Attempt;
  readonly effects: PendingEffects;
  /** Takes the sends that cannot be made yet. A step has one only inside a `once`. */
  readonly outbox?: {
    readonly failure: { cause: unknown } | undefined;
    readonly isOwing: boolean;
    sendOrOwe<T>(owable: Owable, send: () => Promise<T>): Promise<T | 'owed'>;
  };
  /** Whether a final refusal is thrown all the same, as in a function's own code. */
  readonly throwsIfFinal?: boolean;
  /** Hears of each message to the source chat. */
  said?(position: string, content: WholeContent): void;
}

export type Owable = Pick<Sender, 'throwsIfFinal'> &
  Pick<NonNullable<StoredMessage['progress']['owed']>, 'reply' | 'gatedIn'> & {
    record: StoredMessage;
    content: WholeContent;
  };
export type Destination = { channel: ChatChannel; address: string };

/** The record of what a sender sends at a position: of one revision, or else of the latest. */
export function recordAt(
  { attempt, effects }: Sender,
  position: string,
  { channel, address }: Destination,
  kind: StoredMessage['progress']['kind'],
  revision?: number,
): StoredMessage {
  const byStep = effects === attempt.stepEffects || undefined;
  return attempt.messages.at(position, { channel: channel.name, address }, { kind, byStep }, revision);
}

/**
 * Passes a message to its channel, and keeps its record up to date. Resolves to false if an outbound step dropped it.
 * A `partial` one is a stream's text so far, whose posts are not recorded. A run that is silenced stops before the next post.
 */
export async function send(
  { attempt, effects }: Sender,
  message: ChannelMessage,
  to: Destination,
  record: StoredMessage,
  { posted, partial }: { posted?: PostedParts; partial?: boolean },
): Promise<boolean> {
  const { messages, claim } = attempt;
  const updates = partial ? new Set<string>() : undefined;
  let shown: Shown | undefined;
  const options: SendOptions = {
    sent: {
      has(key) {
        attempt.throwIfSilenced();
        return updates ? updates.has(key) : messages.hasArrived(key);
      },
      add: (key) => (updates ? updates.add(key) : messages.noteArrival(record, key)),
    },
    onShown: (latest) => messages.noteShown(record, (shown = latest)),
    onRateWait: (waiting) => attempt.onRateWait(waiting),
    goesFirst: claim.request.say !== undefined,
    posted,
    partial,
    runId: claim.id,
    meta: claim.request.meta,
    signal: effects.abandoned,
  };
  await attempt.send(() => {
    attempt.throwIfSilenced();
    return to.channel.out(message, to.address, options);
  });
  if (shown?.isServed) await messages.stored;
  return shown !== undefined;
}

/** Sends the posts of a message that no earlier attempt has made. Resolves to whether the chat has it. */
export function sendOnce(
  sender: Sender,
  message: ChannelMessage,
  to: Destination,
  record: StoredMessage,
  posted?: PostedParts,
): true | Promise<boolean> {
  sender.attempt.throwIfSilenced();
  const hasLeftOvers = posted?.parts.some(({ send }) => send !== message.key);
  return (
    (sender.attempt.messages.hasArrived(message.key) && !hasLeftOvers) || send(sender, message, to, record, { posted })
  );
}
