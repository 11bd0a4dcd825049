import type { Button } from '../../core/outgoing.js';
import { toCallbackData } from '../callback-data.js';

const MAX_BUTTONS = 100;
const MAX_DATA_BYTES = 64;
/** Our own: Telegram states none, and its apps cut what does not fit. */
const MAX_LABEL_CHARS = 64;
const MAX_PER_ROW = 8;
/** About what a phone shows in one row. */
const ROW_CHARS = 30;

export function buttonProblem(buttons: Button[]): string | undefined {
  if (buttons.length > MAX_BUTTONS) return `Telegram takes at most ${MAX_BUTTONS}`;
  if (buttons.some(({ label }) => label.length > MAX_LABEL_CHARS)) {
    return `a label has more than ${MAX_LABEL_CHARS} characters`;
  }
  if (buttons.some((button) => 'id' in button && Buffer.byteLength(toCallbackData(button)) > MAX_DATA_BYTES)) {
    return `Telegram's ${MAX_DATA_BYTES} bytes leave 51 for an id, or 44 for an id and its value`;
  }
  return undefined;
}

export function toKeyboard(buttons: Button[]) {
  const keys = buttons.map((button) =>
    'id' in button
      ? { text: button.label, callback_data: toCallbackData(button) }
      : { text: button.label, url: button.url },
  );
  const longest = Math.max(1, ...buttons.map(({ label }) => label.length));
  const perRow = Math.min(MAX_PER_ROW, Math.floor(ROW_CHARS / longest) || 1);
  return { inline_keyboard: keys.flatMap((_, at) => (at % perRow ? [] : [keys.slice(at, at + perRow)])) };
}
