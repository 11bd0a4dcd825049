import type { Button } from '../../core/outgoing.js';
import { toCallbackData } from '../callback-data.js';

const MAX_BUTTONS = 3;
const MAX_LABEL_CHARS = 20;
const MAX_ID_CHARS = 256;

export function buttonProblem(buttons: Button[]): string | undefined {
  const replies = toReplies(buttons);
  if (replies.length > MAX_BUTTONS) return `WhatsApp takes at most ${MAX_BUTTONS}`;
  if (replies.some(({ title }) => title.length > MAX_LABEL_CHARS)) {
    return `a label has more than ${MAX_LABEL_CHARS} characters`;
  }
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

function toReplies(buttons: Button[]) {
  return buttons.flatMap((button) => ('id' in button ? { id: toCallbackData(button), title: button.label } : []));
}
