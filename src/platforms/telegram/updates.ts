export type PolledUpdate = { update_id: number };
/** An update that a poll has brought, and whether it failed. */
export type Outcome = { update: PolledUpdate; error?: unknown };

type Party = { id?: number; type?: string };
type Content = Partial<Record<'chat' | 'from' | 'user' | 'sender_chat' | 'actor_chat', Party>> & {
  message?: Content;
  message_id?: number;
};

/** Beside its id an update has one member, which is named after its kind. */
function contentOf(update: PolledUpdate): Content {
  return Object(Object.values(update).find((member) => typeof member === 'object')) as Content;
}

export function chatOf(update: PolledUpdate): Party | undefined {
  const { chat, message } = contentOf(update);
  return chat ?? message?.chat;
}

/** The person with whom an update is erased. */
export function authorOf(update: PolledUpdate): string {
  const { sender_chat, actor_chat, from, user } = contentOf(update);
  const chat = chatOf(update);
  return String((chat?.type === 'private' ? chat : (sender_chat ?? actor_chat ?? from ?? user))?.id);
}

/** Whether an update brought this message, click or reaction. The adapter copies an album's parts. */
export function carries(update: PolledUpdate, raw: unknown): boolean {
  const content = contentOf(update);
  const { chat, message_id: id } = Object(raw) as Content;
  return content === raw || ('media_group_id' in content && content.chat?.id === chat?.id && content.message_id === id);
}
