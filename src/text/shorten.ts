import { graphemeStarts, LOOKAHEAD } from './cuts.js';

/** Cuts a text between two characters, so that it has at most `maxChars` with the `mark` that then ends it. */
export function shorten(text: string, maxChars: number, mark = '…'): string {
  if (text.length <= maxChars) return text;
  const startsCharacter = graphemeStarts(text.slice(0, maxChars + LOOKAHEAD));
  let end = Math.max(0, maxChars - mark.length);
  while (end > 0 && !startsCharacter(end)) end--;
  return text.slice(0, end) + mark;
}
