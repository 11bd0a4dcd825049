import { ValidationError } from '../../core/errors.js';
import type { Extras } from '../../core/outgoing.js';

/** Refuses files and buttons, which `platform.prepare` would drop in silence. */
export function checkTextOnly({ files = [], buttons = [] }: Extras): void {
  const dropped = files.length > 0 ? 'files' : buttons.some((button) => 'id' in button) && 'buttons other than links';
  if (dropped)
    throw new ValidationError(`platform.prepare takes only text, so it cannot send ${dropped}; nothing was sent.`);
}
