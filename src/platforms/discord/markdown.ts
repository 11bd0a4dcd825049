import { linkUrls } from '../../text/markdown/autolink.js';
import type { Block } from '../../text/markdown/tree.js';
import { type Dialect, isOwnLabel, plainBullet, prefixLines, writeBlocks } from '../../text/markdown/write.js';

const MARKERS = { bold: '**', italic: '*', strike: '~~' };
// Noncharacters, which stand around each style while a document is written.
const OPENS = '\uFDD0';
const CLOSES = '\uFDD1';
const INLINE = /[\\`*_~|[<]/;
const LINE_START = /(?<=^[ \t]{0,3})[#>-]|(?<=^[ \t]{0,3}\d{1,9})\./m;
/** What is no address to us could still start one there, which would show our backslashes. */
const URL_START = /(?<=https?):(?=\/\/)/;
const SPECIAL = new RegExp(`${INLINE.source}|${LINE_START.source}|${URL_START.source}`, 'gm');

/** Discord takes a backslash in a URL for part of it, so a URL goes in angle brackets instead. */
function text(prose: string): string {
  return linkUrls({ text: prose })
    .map(({ text, href }) => (href ? `<${href}>` : text.replace(SPECIAL, '\\$&')))
    .join('');
}

/** Code has no escapes there. What its fence cannot hold keeps its characters and loses its font. */
const DISCORD: Dialect = {
  text,
  code(code) {
    if (code.includes('``')) return text(code);
    return code.includes('`') ? `\`\`${code.replace(/^`/, ' `').replace(/`$/, '` ')}\`\`` : `\`${code}\``;
  },
  codeBlock: (code, language) => (code.includes('```') ? text(code) : code && `\`\`\`${language}\n${code}\n\`\`\``),
  mark: (mark, inner) => OPENS + MARKERS[mark] + inner + MARKERS[mark] + CLOSES,
  link(label, href, reads) {
    const isWeb = /^http/i.test(href);
    if (isOwnLabel(reads, href)) return isWeb ? `<${href}>` : label;
    // It masks only a web link, and none whose label could pass for another.
    if (isWeb && !/[[\]\n@]|:\/\//.test(reads)) return `[${label}](<${href}>)`;
    return `${label} (${isWeb ? `<${href}>` : text(href)})`;
  },
  // Discord counts a list by itself, from 1 or more. A number that it would change is written as text.
  bullet: (number, checked, listsBefore) =>
    plainBullet(number, checked).replace('.', listsBefore > 0 || number === 0 ? '\\.' : '.'),
  // A `>` with no space after it would show as itself.
  quote: (inner) => prefixLines(inner, '> ').replace(/^>$/gm, '> '),
  heading: (inner, level) => inner && `${'#'.repeat(Math.min(level, 3))} ${inner.replaceAll('\n', ' ')}`,
};

export function toDiscord(blocks: Block[]): string {
  // Where bold meets italic, their stars would run together.
  const parted = writeBlocks(blocks, DISCORD).replaceAll(`*${CLOSES}${OPENS}*`, '*\u200B*');
  return parted.replaceAll(OPENS, '').replaceAll(CLOSES, '');
}
