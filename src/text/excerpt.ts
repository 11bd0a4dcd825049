import type { Quote } from '../core/messages.js';
import { shorten } from './shorten.js';

const CUT = '… [cut]';
const NAME_MAX_CHARS = 100;

/** A quote of at most `maxChars`, with nothing but its text and its author. */
export function excerpt({ text, author }: Quote, maxChars: number): Quote {
  const quote: Quote = { text: shorten(text, maxChars, CUT) };
  if (author) quote.author = { id: shorten(author.id, 2 * NAME_MAX_CHARS, CUT) };
  if (quote.author && author?.name) quote.author.name = shorten(author.name, NAME_MAX_CHARS, CUT);
  return quote;
}
