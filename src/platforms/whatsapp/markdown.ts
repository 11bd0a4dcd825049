import { defuse, LINK, outside } from '../../text/escapes.js';
import { endUrls } from '../../text/markdown/autolink.js';
import type { Block, Mark } from '../../text/markdown/tree.js';
import { type Dialect, PLAIN, prefixLines, writeBlocks } from '../../text/markdown/write.js';

/** Noncharacters stand in for the markers until it is known what is next to them. */
const STAND_INS: Record<Mark, string> = { bold: '\uFDD0', italic: '\uFDD1', strike: '\uFDD2' };
const MARKERS: Record<string, string> = { '\uFDD0': '*', '\uFDD1': '_', '\uFDD2': '~' };
const RESERVED = /[\uFDD0-\uFDD2]/g;
const STYLED = /([\uFDD0-\uFDD2])([^]*?)\1/g;
const ENDS_IN_WORD = /[\p{L}\p{N}]\p{M}*[\uFDD0-\uFDD2]*$/u;
const STARTS_IN_WORD = /^[\uFDD0-\uFDD2]*[\p{L}\p{N}]/u;
const MAY_CLOSE = /(?<!\s)[*_~](?![\p{L}\p{N}])/gu;
/** Enough for a letter, its accents and the other markers. */
const NEARBY = 8;
const LIKE_A_MARKER = /(?<![\p{L}\p{N}])(?=[*_~`]\S)[*_~`]|`|(?<=\n {0,8})[-*>](?= )/gu;

const clean = (text: string) => text.replace(RESERVED, '\uFFFD');
/** WhatsApp has no escapes: all that can be done is to part a marker from its word, and a bullet from its space. */
const text = (prose: string) => outside(LINK, clean(prose), (stretch) => defuse(stretch, LIKE_A_MARKER));
const fenced = (code: string) =>
  code.includes('```') ? text(code) : code && `\`\`\`${clean(code).replace(/^`/, ' `').replace(/`$/, '` ')}\`\`\``;

const WHATSAPP: Dialect = {
  text: (prose) => text(endUrls(prose, String, (url) => `${url} `)),
  code: (code) => (code.includes('`') ? fenced(code) : `\`${clean(code)}\``),
  codeBlock: fenced,
  // A style ends with its line.
  mark: (mark, inner) => inner.replace(/\S(?:.*\S)?/g, (line) => STAND_INS[mark] + line + STAND_INS[mark]),
  // A `>` with nothing after it would show as itself.
  quote: (inner) => prefixLines(inner, '> ').replace(/^>$/gm, ''),
  link: (label, href, reads) => PLAIN.link(label, href, reads),
};

export function toWhatsApp(blocks: Block[]): string {
  return placeMarkers(writeBlocks(blocks, WHATSAPP));
}

/** A marker inside a word would show as itself, and one in the text, as in `2*(3+4)`, would end its style. Such a style is left out. */
function placeMarkers(written: string, before = '', after = ''): string {
  return written.replace(STYLED, (whole, standIn: string, inner: string, at: number) => {
    const end = at + whole.length;
    const left = before + written.slice(Math.max(0, at - NEARBY), at);
    const right = written.slice(end, end + NEARBY) + after;
    const isInWord = ENDS_IN_WORD.test(left) || STARTS_IN_WORD.test(right);
    const marker = isInWord || inner.match(MAY_CLOSE)?.includes(MARKERS[standIn] ?? '') ? '' : MARKERS[standIn];
    return marker + placeMarkers(inner, left + marker, marker + right) + marker;
  });
}
