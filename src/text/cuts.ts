import { ValidationError } from '../core/errors.js';

export type Limit = { fits(text: string): boolean; maxChars: number };

export const PARAGRAPH = /\r?\n(?:[ \t]*\r?\n)+/g;
export const LINE = /\r?\n/g;
// Chinese and Japanese have no spaces, so their punctuation ends a word too.
export const WORD = /\r?\n|[ \t]+|(?<=[。、，！？])/g;
export const CODE_POINT = /(?:)/gu;
/** How far past the limit a part looks, to see what it would cut in two. */
export const LOOKAHEAD = 64;
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });

/** Each look-up costs the length of its grapheme, so a long one is looked up once. */
export function graphemeStarts(view: string): (at: number) => boolean {
  const segments = graphemes.segment(view);
  let last: Intl.SegmentData | undefined;
  return (at) => {
    if (!last || at < last.index || at >= last.index + last.segment.length) last = segments.containing(at);
    return !last || last.index === at;
  };
}

/** Escapes lengthen a text unevenly, so the most that fits is searched for. */
export function largest(low: number, high: number, holds: (value: number) => boolean): number {
  if (holds(high)) return high;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle;
    else high = middle;
  }
  return low;
}

export function noRoom(maxChars: number): ValidationError {
  return new ValidationError(`The limit of ${maxChars} characters leaves no room for the text.`);
}
