import { doubtsIn, NOTHING, type Role } from './doubts.js';

/** Stand before a style's markers until `settleMarkers` has seen their neighbours. The parser lets no NUL through. */
export const OPENS = '\0';
export const CLOSES = '\0\0';

type Piece = { text: string; role?: Role };

const MARKER = /(\0\0?(?:\*\*|~~|\*))/;
const PUNCTUATION = /[\p{P}\p{S}]/u;
/** What every version of CommonMark takes for the edge of a word. */
const EDGE = /^$|[\t\n\p{Zs}\p{P}$+<=>^`|~]/u;

export const entity = (character: string) => `&#${character.codePointAt(0)};`;

/**
 * Makes each marker count as one. CommonMark ignores a marker between punctuation and a letter, as in `**a.**b`,
 * so there the letter becomes an entity. Our own parser ignores more, so `forOurParser` may pad them too.
 */
export function settleMarkers(written: string, forOurParser: boolean): string {
  if (!written.includes(OPENS)) return written;
  const pieces = written
    .split(MARKER)
    .filter(Boolean)
    .map((text): Piece => {
      if (!text.startsWith(OPENS)) return { text };
      return { text: text.replaceAll(OPENS, ''), role: text.startsWith(CLOSES) ? 'closes' : 'opens' };
    });
  const textAt = (index: number) => pieces[index]?.text ?? '';

  // Stars that touch are one run, whose length decides what it matches. An underscore keeps them apart.
  let opener = 0;
  for (const [index, piece] of pieces.entries()) {
    if (piece.text !== '*') continue;
    if (piece.role === 'opens') opener = index;
    else if ([opener - 1, opener + 1, index - 1, index + 1].some((at) => textAt(at) === '**'))
      piece.text = (pieces[opener] as Piece).text = '_';
  }

  const isIgnored = (marker: string, inside: string, outside: string) =>
    !EDGE.test(outside) && (marker === '_' || PUNCTUATION.test(inside));
  // An entity is punctuation to the next marker out, so each pass goes outwards.
  for (let index = pieces.length - 1; index > 0; index--) {
    const [before, outside] = [pieces[index - 1] as Piece, lastOf(textAt(index - 1))];
    if (pieces[index]?.role !== 'opens' || !isIgnored(textAt(index), firstOf(textAt(index + 1)), outside)) continue;
    before.text = before.text.slice(0, -outside.length).replace(/(?<=[\p{L}\p{N}])_$/u, '\\_') + entity(outside);
  }
  for (let index = 0; index < pieces.length - 1; index++) {
    const [after, outside] = [pieces[index + 1] as Piece, firstOf(textAt(index + 1))];
    if (pieces[index]?.role !== 'closes' || !isIgnored(textAt(index), lastOf(textAt(index - 1)), outside)) continue;
    after.text = entity(outside) + after.text.slice(outside.length).replace(/^_/, '\\_');
  }
  const settled = pieces.map(({ text }) => text).join('');
  if (!forOurParser || !hasDoubts(pieces, settled)) return settled;
  // All of them, since padding one can put the next in doubt.
  return pieces.map(({ text, role }) => (role ? NOTHING + text + NOTHING : text)).join('');
}

function hasDoubts(pieces: Piece[], settled: string): boolean {
  const isDoubted = doubtsIn(settled);
  let end = 0;
  return pieces.some(({ text, role }) => {
    end += text.length;
    return role && isDoubted(end - text.length, role);
  });
}

const firstOf = (text: string) => Array.from(text.slice(0, 2))[0] ?? '';
const lastOf = (text: string) => Array.from(text.slice(-2)).at(-1) ?? '';
