import type { Button } from '../../core/outgoing.js';
import { toCallbackData } from '../draft.js';
import type { ClickEvent, ClickReading } from '../profile.js';

type Tap = { id: string; context?: { id?: string }; interactive?: Partial<Record<Kind, { id: string }>> };
type Kind = 'button_reply' | 'list_reply';

const MAX_ID_CHARS = 256;

export function dataProblem(buttons: Button[]): string | undefined {
  const replies = toReplies(buttons);
  if (replies.some(({ id }) => id.length > MAX_ID_CHARS)) {
    return `WhatsApp's ${MAX_ID_CHARS} characters leave 243 for an id, or 236 for an id and its value`;
  }
  const repeats = (key: 'id' | 'title') => new Set(replies.map((reply) => reply[key])).size < replies.length;
  return repeats('id') || repeats('title') ? 'two have the same label, or the same id and value' : undefined;
}

export function toInteractive(text: string, buttons: Button[]): object {
  const action = { buttons: toReplies(buttons).map((reply) => ({ type: 'reply', reply })) };
  return { type: 'button', body: { text }, action };
}

export function readClick({ raw, actionId, value }: ClickEvent): ClickReading {
  const { id, context, interactive } = raw as Tap;
  const data = (interactive?.button_reply ?? interactive?.list_reply)?.id;
  // It gives a button that has no value its label, or its id, for one. And it names the tap as the clicked message.
  const hasValue = data !== undefined && data !== actionId && data !== toCallbackData({ id: actionId });
  return { eventId: id, messageId: context?.id, value: hasValue ? value : undefined };
}

function toReplies(buttons: Button[]) {
  return buttons.flatMap((button) => ('id' in button ? { id: toCallbackData(button), title: button.label } : []));
}
