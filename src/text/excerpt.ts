import type { Quote } from '../core/messages.js';
import { graphemeStarts, LOOKAHEAD } from './cuts.js';

const CUT = '… [cut]';
const NAME_MAX_CHARS = 100;

/** A quote of at most `maxChars`, with nothing but its text and its author. */
export function excerpt({ text, author }: Quote, maxChars: number): Quote {
  const quote: Quote = { text: shorten(text, maxChars) };
  if (author) quote.author = { id: shorten(author.id, 2 * NAME_MAX_CHARS) };
  if (quote.author && author?.name) quote.author.name = shorten(author.name, NAME_MAX_CHARS);
  return quote;
}

function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const startsCharacter = graphemeStarts(text.slice(0, maxChars + LOOKAHEAD));
  let end = Math.max(0, maxChars - CUT.length);
  while (end > 0 && !startsCharacter(end)) end--;
  return text.slice(0, end) + CUT;
}
