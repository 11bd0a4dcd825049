import type { Quote } from '../../core/messages.js';

export type PolledUpdate = { update_id: number };
export type Pending = { update: PolledUpdate; receivedAt: number };

/**
 * The polled updates that Telegram no longer has, and that have no outcome yet.
 * It is stored, and the adapter's own loop reads and writes it too.
 */
export type Checkpoint = { pending: Pending[]; offset?: number };

type Party = { id?: number; type?: string };
type Content = Partial<Record<'chat' | 'from' | 'user' | 'sender_chat' | 'actor_chat', Party>> & {
  message?: Content;
  message_id?: number;
};

/** Beside its id an update has one member, which is named after its kind. */
function contentOf(update: unknown): Content {
  return Object(Object.values(Object(update) as object).find((member) => typeof member === 'object')) as Content;
}

export function chatOf(update: unknown): Party | undefined {
  const { chat, message } = contentOf(update);
  return chat ?? message?.chat;
}

/** Whether an update brought this message, click or reaction. The adapter copies an album's parts. */
export function carries(update: PolledUpdate, raw: unknown): boolean {
  const content = contentOf(update);
  const { chat, message_id: id } = Object(raw) as Content;
  return content === raw || ('media_group_id' in content && content.chat?.id === chat?.id && content.message_id === id);
}

/** An update as the checkpoint keeps it. It has the shape of a `Quote`, so that it is erased with its author. */
export function toStored({ update, receivedAt }: Pending): Pending & Quote {
  const { sender_chat, actor_chat, from, user } = contentOf(update);
  const chat = chatOf(update);
  const author = chat?.type === 'private' ? chat : (sender_chat ?? actor_chat ?? from ?? user);
  return { update, receivedAt, text: '', author: { id: String(author?.id) } };
}
