import { defuseMentions } from '../../text/escapes.js';
import { shorten } from '../../text/shorten.js';

/** The adapter sends a status as a loading message too, and Slack refuses a longer one of those. */
const MAX_CHARS = 50;

/** A status as one line that Slack takes, with no markup in it. */
export function toStatus(text = 'is typing…'): string {
  // Not entities, since Slack does not say that it decodes them in a status.
  const line = defuseMentions(text.replace(/\s+/g, ' ').replaceAll('<', '‹').replaceAll('>', '›'));
  return shorten(line, MAX_CHARS);
}
