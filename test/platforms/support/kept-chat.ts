import type { RichChat, Seen } from './rich.js';

export const seen = (fields: Partial<Seen> = {}): Seen => ({
  text: '',
  size: 0,
  bold: [],
  italic: [],
  strike: [],
  code: [],
  links: [],
  pings: false,
  fetches: false,
  buttons: [],
  ...fields,
});

/** What a stand-in keeps of its chat, and the tests' view of that. */
export function keptChat() {
  const kept = { messages: new Map<string, Seen>(), reactions: [] as string[], typings: 0, rejects: false, lastId: 0 };
  const chat: RichChat = {
    messages: () => [...kept.messages.values()],
    reactions: () => kept.reactions,
    typings: () => kept.typings,
    rejectMarkup: () => void (kept.rejects = true),
    clear: () => kept.messages.clear(),
  };
  return { kept, chat };
}
