import { defaultEmojiResolver } from 'chat';
import { ValidationError } from '../core/errors.js';
import type { ReactionEvent } from './profile.js';

const NAME = /^[\w+-]+$/;
const SKIN_TONE = /(?<=\p{Emoji_Modifier_Base})\p{Emoji_Modifier}/gu;
/** The characters that show as text unless a variation selector follows, such as ❤ and the digit on a key. */
const NEEDS_SELECTOR = /(?!\p{Emoji_Presentation})\p{Extended_Pictographic}|.(?=\u20E3)/gu;
/** Two people with different skin tones are a sequence, and with none a single character. */
const PAIRS = new Map([
  ['🫱‍🫲', '🤝'],
  ['👩‍🤝‍👩', '👭'],
  ['👩‍🤝‍👨', '👫'],
  ['👨‍🤝‍👨', '👬'],
  ['🧑‍❤️‍🧑', '💑'],
  ['🧑‍❤️‍💋‍🧑', '💏'],
]);

/** An emoji without the variation selectors that keyboards add. */
export const withoutSelectors = (emoji: string) => emoji.replaceAll('\uFE0F', '');

/** A reaction's emoji as a keyboard types it, with no skin tone. `read` is what the profile made of it. */
export function reactionEmoji({ rawEmoji, emoji }: ReactionEvent, read?: string): string {
  const given = read ?? (NAME.test(rawEmoji) ? defaultEmojiResolver.toGChat(emoji) : rawEmoji);
  if (NAME.test(given)) return `:${given}:`;
  const character = withoutSelectors(given).replace(SKIN_TONE, '').replace(NEEDS_SELECTOR, '$&\uFE0F');
  return PAIRS.get(character) ?? character;
}

/** Reads a list such as `👍 +1 thumbsup, 👎 -1` into each name's emoji. */
export function emojiByName(list: string): Map<string, string> {
  const entries = list.split(',').map((entry) => entry.trim().split(/\s+/) as [string, ...string[]]);
  return new Map(entries.flatMap(([emoji, ...names]) => names.map((name) => [name, emoji] as const)));
}

/** A platform's name for an emoji, where it has only a few. */
export function reactionName<Name extends string>(names: Record<string, Name>, emoji: string): Name {
  const character = withoutSelectors(emoji);
  if (Object.hasOwn(names, character)) return names[character] as Name;
  throw new ValidationError(`That reaction cannot be sent here. Use one of ${Object.keys(names).join(' ')}.`);
}
