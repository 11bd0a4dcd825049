import type { Adapter } from 'chat';
import type { ReactionEvent, ReactionReading } from '../profile.js';
import { wrap } from '../wrap.js';
import { asAuthor } from './entities.js';
import { laterBotOf } from './identity.js';
import type { Inside, Reaction } from './inside.js';

type Placed = { chat?: { id: number }; message_id?: number; is_topic_message?: boolean; message_thread_id?: number };

const TOPIC_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** A reaction's own date is in whole seconds, so only its update's id tells it from the next. */
const updateIds = new WeakMap<Reaction, string>();

/** A reaction names neither its update nor its forum topic, so both are noted as they pass. */
export function noteForReactions(adapter: Inside): void {
  wrap(adapter, 'collectUpdateTasks', (collect) => (update, options) => {
    const { message_reaction: reaction, update_id: id } = update;
    const bot = laterBotOf(adapter);
    if (reaction && id !== undefined) updateIds.set(reaction, bot ? `${bot}:${id}` : `${id}`);
    void noteTopic(adapter, update.message);
    return collect(update, options);
  });
  wrap(adapter, 'telegramFetch', (call) => async (...args) => {
    const result = await call(...args);
    void noteTopic(adapter, result);
    return result;
  });
}

export async function lookUpReaction({ threadId, messageId }: ReactionEvent, adapter: Inside) {
  const topic = await adapter.chat.getState().get<number>(topicKey(adapter, messageId));
  return topic ? { threadId: `${threadId}:${topic}` } : {};
}

export function readReaction({ raw, rawEmoji }: ReactionEvent): ReactionReading {
  const { actor_chat: actor } = raw as Reaction;
  return {
    eventId: updateIds.get(raw as Reaction),
    emoji: rawEmoji.replace(/^custom:(.*)/, ':$1:'),
    // The adapter takes whoever reacts as a group or a channel for the chat that the message is in.
    user: actor && asAuthor(actor),
  };
}

async function noteTopic(adapter: Inside, message: Placed | undefined): Promise<void> {
  if (!message?.is_topic_message || !adapter.chat.takesReactions?.()) return;
  const key = topicKey(adapter, `${message.chat?.id}:${message.message_id}`);
  try {
    await adapter.chat.getState().set(key, message.message_thread_id, TOPIC_KEPT_MS);
  } catch (error) {
    adapter.logger.error("A message's topic was not stored, so reactions to it will count for its group", { error });
  }
}

function topicKey({ name }: Adapter, messageId: string): string {
  return `${name}:topic:${messageId}`;
}
