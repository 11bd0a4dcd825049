import type { Button, ServeContext } from './public.js';

// The AI SDK's `UIMessage`, as a page reads it.

export type Entry = Awaited<ReturnType<ServeContext['transcript']>>[number];
export type Status = Awaited<ReturnType<ServeContext['status']>>;
export type Accepted = Awaited<ReturnType<ServeContext['accept']>>;
export type Said = Accepted['sent'][number];

/** The `data-` parts, for `UIMessage<WebChatMetadata, WebChatData>`. */
export type WebChatData = {
  buttons: { messageId?: string; buttons: Button[] };
  /** A person's click, with the `messageId` of the buttons. Once loaded, it has the button's `label`, if that is still there. */
  click: { messageId?: string; id: string; value?: string; label?: string };
  /** A file that a person has sent, once loaded. */
  file: { name?: string; mimeType?: string; size?: number };
  /** Transient, like `reload`. */
  status: Omit<Status, 'runIds'>;
  reload: Record<string, never>;
};
/** Only a loaded message has it. `at` is an ISO date. */
export type WebChatMetadata = { from: Entry['from']; at: string; cursor: string };

export type TextPart = { type: 'text'; text: string; providerMetadata?: { chatlane: { format: 'markdown' } } };

export function toTextPart({ text, format }: Said): TextPart {
  return { type: 'text', text, ...(format === 'markdown' && { providerMetadata: { chatlane: { format } } }) };
}

export function toButtonsPart({ buttons, messageId }: Said) {
  return buttons?.length ? { type: 'data-buttons', data: { messageId, buttons } } : undefined;
}

export const toStatusData = ({ state, progress }: Status): WebChatData['status'] => ({ state, progress });

/** A person's message keeps the id that it was posted with, so that posting it again starts no second run. */
export function toUiMessage(entry: Entry, _index: number, page: Entry[]) {
  const { id, messageId = id, from, at, text, files = [], interaction } = entry;
  const parts =
    interaction?.type === 'action'
      ? [{ type: 'data-click', data: toClickData(interaction, page) }]
      : [...files.map((data) => ({ type: 'data-file', data })), text && toTextPart(entry), toButtonsPart(entry)];
  const isPerson = from === 'person';
  const metadata = { from, at, cursor: id };
  return {
    id: isPerson ? messageId : id,
    role: isPerson ? 'user' : 'assistant',
    metadata,
    parts: parts.filter(Boolean),
  };
}

export function buttonOf(entry: Entry | undefined, { id, value }: WebChatData['click']): Button | undefined {
  return entry?.buttons?.find((button) => 'id' in button && button.id === id && button.value === value);
}

function toClickData({ messageId, id, value }: WebChatData['click'], page: Entry[]): WebChatData['click'] {
  const clicked = page.find((entry) => entry.buttons && entry.messageId === messageId);
  return { messageId, id, value, label: buttonOf(clicked, { id, value })?.label };
}
