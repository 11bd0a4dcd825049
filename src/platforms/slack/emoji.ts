import { ValidationError } from '../../core/errors.js';
import { emojiByName, withoutSelectors } from '../emoji.js';
import { EMOJI_NAMES } from './emoji-names.js';

let byName: Map<string, string> | undefined;

/** A reaction's character, or `:name:` for a custom one. */
export function toEmoji(name: string): string {
  return standardEmoji().get(name) ?? `:${name}:`;
}

/** Slack takes a reaction by its name alone. */
export function toName(emoji: string): string {
  const character = withoutSelectors(emoji);
  for (const [name, known] of standardEmoji()) if (withoutSelectors(known) === character) return name;
  throw new ValidationError('That reaction cannot be sent here. Use one of the standard emoji, with no skin tone.');
}

function standardEmoji(): Map<string, string> {
  return (byName ??= new Map([...emojiByName(EMOJI_NAMES), ...countryFlags()]));
}

/** A country's flag is its code, spelled in regional indicators. */
function countryFlags(): [name: string, flag: string][] {
  const letters = Array.from('abcdefghijklmnopqrstuvwxyz', (letter, at) => [
    letter,
    String.fromCodePoint(0x1f1e6 + at),
  ]);
  const isFlag = new RegExp(String.raw`^\p{RGI_Emoji_Flag_Sequence}$`, 'v');
  return letters
    .flatMap(([a, first]) => letters.map(([b, second]): [string, string] => [`flag-${a}${b}`, `${first}${second}`]))
    .filter(([, flag]) => isFlag.test(flag));
}
