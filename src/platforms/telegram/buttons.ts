import type { Button } from '../../core/outgoing.js';
import { toCallbackData } from '../draft.js';

const MAX_DATA_BYTES = 64;
const MAX_PER_ROW = 8;
/** About what a phone shows in one row. */
const ROW_CHARS = 30;

export function dataProblem(buttons: Button[]): string | undefined {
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
