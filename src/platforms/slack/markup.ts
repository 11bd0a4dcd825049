import { defuseEmoji, defuseMentions, LINK, outside } from '../../text/escapes.js';
import { shorten } from '../../text/shorten.js';

const CHARACTERS: Record<string, string> = { amp: '&', lt: '<', gt: '>' };
/** Slack decodes these three and no others. */
const ENTITY = /&(amp|lt|gt);/g;

/** Turns Slack's markup back into what its author saw. */
export function readMarkup(text: string): string {
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => readToken(target, label))
    .replace(ENTITY, (_, name: string) => CHARACTERS[name] as string);
}

function readToken(target: string, label?: string): string {
  const sign = target.charAt(0);
  if (sign === '@' || sign === '#') return label ? sign + label : target;
  if (sign === '!') return label?.startsWith('@') || target.includes('^') ? (label ?? target) : `@${target.slice(1)}`;
  if (!label) return target;
  // Slack itself makes a link of `example.com` and of an address.
  return [target, target.replace(/^(http:\/\/|mailto:|tel:)/, '')].includes(label) ? label : `[${label}](${target})`;
}

export function escapeMarkup(text: string): string {
  // In a link, an `&` that Slack would not decode can stay.
  const unambiguous = defuseEmoji(defuseMentions(text)).replace(ENTITY, '&amp;$1;');
  return outside(LINK, unambiguous, (stretch) =>
    stretch
      .replace(/&(?!amp;)/g, '&amp;')
      .replaceAll('<', '&lt;')
      .replaceAll('>', '&gt;'),
  );
}

/** The adapter sends a status as a loading message too, and Slack refuses a longer one of those. */
const STATUS_MAX_CHARS = 50;

/** A status as one line that Slack takes, with no markup in it. */
export function toStatus(text = 'is typing…'): string {
  // Not entities, since Slack does not say that it decodes them in a status.
  const line = defuseMentions(text.replace(/\s+/g, ' ').replaceAll('<', '‹').replaceAll('>', '›'));
  return shorten(line, STATUS_MAX_CHARS);
}
