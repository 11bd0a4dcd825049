import type { Adapter, Attachment, Message, StateAdapter } from 'chat';
import type { TelegramMessage } from './entities.js';

const MENTION_TTL_MS = 3_600_000;

/** The adapter merges an album from its parts' attachments, and keeps only the first caption. */
const captions = new WeakMap<Attachment, string>();

export function noteCaption({ attachments: [file], text }: Message): void {
  if (file) captions.set(file, text);
}

export function allCaptions({ attachments }: Message): string {
  return attachments.flatMap((file) => captions.get(file) ?? []).join('\n\n');
}

/** One part of an album. Once a part has mentioned the bot, those after it count as mentions too. */
export async function readPart(raw: TelegramMessage, adapter: Adapter, state: StateAdapter): Promise<Message> {
  const message = adapter.parseMessage(raw);
  if (adapter.isDM?.(message.threadId)) return message;
  const key = `chatlane:album-mention:${adapter.name}:${message.threadId}:${raw.media_group_id}`;
  if (message.isMention) await state.set(key, true, MENTION_TTL_MS);
  else message.isMention = (await state.get(key)) === true;
  return message;
}
