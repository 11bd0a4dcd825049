import { type Adapter, getEmoji, type WebhookOptions } from 'chat';
import { isFinalRefusal, readFailure } from '../../core/failure.js';
import type { ChannelChat } from '../patches.js';
import type { ReactionEvent, ReactionReading } from '../profile.js';
import { wrap } from '../wrap.js';
import { isDirect, type Space } from './events.js';

/** What Pub/Sub pushes for a reaction. Its name is `spaces/…/messages/…/reactions/…`. */
interface Notification {
  eventType: string;
  eventTime?: string;
  reaction: {
    name: string;
    user?: { name?: string; displayName?: string; type?: string };
    emoji?: { unicode?: string; customEmoji?: { uid?: string; emojiName?: string } };
  };
}

type Placed = { thread?: { name?: string }; space?: Space };

export interface ReactionsInside {
  chat: ChannelChat | null;
  chatApi: { spaces: { messages: { get(request: { name: string }): Promise<{ data: Placed }> } } };
  handlePubSubReactionEvent(notification: Notification, options?: WebhookOptions): void;
}

const spaceOf = (name: string) => name.split('/', 2).join('/');

/** The adapter hands a reaction over after a call to Google, when it has been acknowledged. */
export function handOverAtOnce(adapter: Adapter & ReactionsInside): void {
  wrap(adapter, 'handlePubSubReactionEvent', (handle) => (notification, options) => {
    const { chat } = adapter;
    if (!chat?.takesReactions?.()) return handle(notification, options);
    const { name, user: sender, emoji } = notification.reaction;
    const { name: userId = '', displayName: fullName = '', type } = sender ?? {};
    const user = { userId, userName: fullName, fullName, isBot: type === 'BOT', isMe: userId === adapter.botUserId };
    const threadId = adapter.encodeThreadId({ spaceName: spaceOf(name) });
    const rawEmoji = emoji?.unicode ?? '';
    const change = { emoji: getEmoji(rawEmoji), rawEmoji, added: notification.eventType.endsWith('.created') };
    void chat.processReaction(
      { threadId, messageId: name.split('/', 4).join('/'), ...change, user, raw: notification },
      options,
    );
  });
}

export async function lookUpReaction({ messageId: name }: ReactionEvent, adapter: Adapter & ReactionsInside) {
  try {
    const { thread, space } = (await adapter.chatApi.spaces.messages.get({ name })).data;
    const isDM = isDirect(space);
    const threadName = isDM ? undefined : (thread?.name ?? name);
    return { threadId: adapter.encodeThreadId({ spaceName: spaceOf(name), threadName, isDM }) };
  } catch (error) {
    // The message is gone, or the app may not read it.
    if (isFinalRefusal(readFailure(error))) return {};
    throw error;
  }
}

export function readReaction({ raw }: ReactionEvent): ReactionReading {
  const { eventTime, reaction } = raw as Notification;
  const custom = reaction.emoji?.customEmoji;
  return { eventId: eventTime, emoji: custom && (custom.emojiName ?? `:${custom.uid}:`) };
}
