import type { Adapter, Author } from 'chat';

interface Entity {
  type: string;
  offset: number;
  length: number;
  url?: string;
  language?: string;
  user?: { id: number };
}

export interface TelegramMessage {
  text?: string;
  caption?: string;
  entities?: Entity[];
  caption_entities?: Entity[];
  media_group_id?: string;
  chat?: { id: number };
  from?: { id: number };
  sender_chat?: { id: number; title?: string; username?: string };
}

/** Whether Telegram marked a mention of the bot, or a command addressed to it. */
export function namesBot(text: string, entities: Entity[], { userName, botUserId }: Adapter): boolean {
  const handle = `@${userName}`.toLowerCase();
  return entities.some(({ type, offset, length, user }) => {
    if (type === 'text_mention') return String(user?.id) === botUserId;
    const marked = text.slice(offset, offset + length).toLowerCase();
    return (type === 'mention' || type === 'bot_command') && marked.endsWith(handle);
  });
}

/** Puts back the backticks and the link targets that Telegram moved out of a text. These entities never overlap. */
export function asTyped(text: string, entities: Entity[]): string {
  let typed = '';
  let done = 0;
  for (const entity of entities.toSorted((a, b) => a.offset - b.offset)) {
    const end = entity.offset + entity.length;
    const restored = restore(entity, text.slice(entity.offset, end));
    if (restored === undefined || entity.offset < done) continue;
    typed += text.slice(done, entity.offset) + restored;
    done = end;
  }
  return typed + text.slice(done);
}

function restore({ type, url, language = '' }: Entity, marked: string): string | undefined {
  if (type === 'text_link') return `[${marked}](${url})`;
  if (type === 'code') return `\`${marked}\``;
  return type === 'pre' ? `\`\`\`${language}\n${marked}\n\`\`\`` : undefined;
}

export function asAuthor({
  id,
  title = String(id),
  username = title,
}: NonNullable<TelegramMessage['sender_chat']>): Author {
  return { userId: String(id), userName: username, fullName: title, isBot: false, isMe: false };
}
