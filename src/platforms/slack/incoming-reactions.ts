import { getEmoji } from 'chat';
import { isFinalRefusal } from '../../core/failure.js';
import type { ReactionEvent, ReactionReading } from '../profile.js';
import { wrap } from '../wrap.js';
import { toEmoji } from './emoji.js';
import { readError } from './errors.js';
import type { Inside, SlackReaction } from './inside.js';

/** The adapter hands a reaction over after two calls to Slack, when it has been acknowledged and may be out of order. */
export function handOverAtOnce(adapter: Inside): void {
  wrap(adapter, 'handleReactionEvent', (handle) => async (event, options) => {
    const { chat } = adapter;
    const { type, user: userId, reaction, item } = event;
    if (item.type !== 'message' || !chat?.takesReactions?.()) return handle(event, options);
    const user = { userId, userName: '', fullName: '', isBot: 'unknown', isMe: userId === adapter.botUserId } as const;
    const place = { threadId: threadOf(adapter, item), messageId: item.ts };
    const change = { emoji: getEmoji(reaction), rawEmoji: reaction, added: type === 'reaction_added' };
    void chat.processReaction({ ...place, ...change, user, raw: event }, options);
  });
}

export async function lookUpReaction({ raw, user }: ReactionEvent, adapter: Inside) {
  const event = raw as SlackReaction;
  if (adapter.isMessageFromSelf(event)) return { user: { ...user, isMe: true } };
  const [root, found] = await Promise.all([rootOf(adapter, event.item), adapter.getUser(event.user)]);
  const { userName, fullName, isBot } = found ?? user;
  // If `auth.test` has failed, any bot may be this one.
  const isMe = !adapter.botUserId && isBot === true;
  return { threadId: threadOf(adapter, event.item, root), user: { ...user, userName, fullName, isBot, isMe } };
}

export function readReaction({ raw, rawEmoji }: ReactionEvent): ReactionReading {
  return { eventId: (raw as SlackReaction).event_ts, emoji: toEmoji(rawEmoji.replace(/::skin-tone-.*/, '')) };
}

/** Nothing for a message that is in no thread, or is gone. Some apps get only one `conversations.replies` a minute. */
async function rootOf(adapter: Inside, { channel, ts }: SlackReaction['item']): Promise<string | undefined> {
  try {
    const { permalink = '' } = await adapter._client.chat.getPermalink(
      await adapter.withToken({ channel, message_ts: ts }),
    );
    return /[?&]thread_ts=([\d.]+)/.exec(permalink)?.[1];
  } catch (error) {
    if (isFinalRefusal(readError(error as Error))) return undefined;
    throw error;
  }
}

/** A message that is no reply starts a thread, except in a plain direct chat. */
function threadOf({ agentView }: Inside, { channel, ts }: SlackReaction['item'], root = ts): string {
  const isPlain = channel.startsWith('D') && !agentView && root === ts;
  return `slack:${channel}:${isPlain ? '' : root}`;
}
