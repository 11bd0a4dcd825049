import type { Interactions } from '../interactions.js';

/** The messages that came as new. One that was edited while it waited at Telegram has an edit date all the same. */
const fresh = new WeakSet<object>();

export function noteFresh(raw: object | undefined): void {
  if (raw && 'edit_date' in raw) fresh.add(raw);
}

export const interactions: Interactions = {
  readClick: ({ raw }) => ({ eventId: (raw as { id?: string }).id }),
  isEdit: ({ metadata, raw }) => metadata?.edited === true && !fresh.has(raw as object),
};
