import { ValidationError } from '../core/errors.js';

/** A platform's name for an emoji, with or without the selector that keyboards add. */
export function reactionName<Name extends string>(names: Record<string, Name>, emoji: string): Name {
  const character = emoji.replaceAll('\uFE0F', '');
  if (Object.hasOwn(names, character)) return names[character] as Name;
  throw new ValidationError(`That reaction cannot be sent here. Use one of ${Object.keys(names).join(' ')}.`);
}
