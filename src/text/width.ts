import { createRequire } from 'node:module';

/** What shows as one character: a flag, or a base with its accents, skin tone, jamo or joined emoji. */
const CLUSTER = /\p{RI}{2}|[^](?:[\p{M}\p{EMod}\u1160-\u11FF\u{E0020}-\u{E007F}]|\u200D\p{ExtPict}?)*/gu;
const DRAWN_AS_EMOJI = /[\uFE0F\p{RI}\p{EMod}]/u;
const INVISIBLE = /^\p{Cf}/u;

let unicode: typeof import('get-east-asian-width') | undefined;

/** The columns that a text takes in a monospace font, up to `max`. */
export function widthOf(text: string, max: number): number {
  if (/^[ -~]*$/.test(text)) return Math.min(text.length, max);
  unicode ??= createRequire(import.meta.url)('get-east-asian-width') as NonNullable<typeof unicode>;
  let width = 0;
  for (const [cluster] of text.matchAll(CLUSTER)) {
    if (INVISIBLE.test(cluster)) continue;
    width += DRAWN_AS_EMOJI.test(cluster) ? 2 : unicode.eastAsianWidth(cluster.codePointAt(0) as number);
    if (width >= max) return max;
  }
  return width;
}
