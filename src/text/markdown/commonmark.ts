import { CLOSES, entity, OPENS, settleMarkers } from './flanking.js';
import type { Span } from './tree.js';
import { type Dialect, isOwnLabel, writeSpans } from './write.js';

const MARKERS = { bold: '**', italic: '*', strike: '~~' };
const ALIGNMENTS = { left: ':--', center: ':-:', right: '--:' };
const INLINE = /[\\`*[\]<~|]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w{1,32};)|!$/gu;
const LINE_START = /(?<=^[ \t]{0,3})(?:[#>+=-]|:(?=-))|(?<=^[ \t]{0,3}\d{1,9})[.)](?!\S)/gm;
/** The white space that a parser would strip: at the edge of a line or of the text, and a blank line. A dialect's hard break stays. */
const LOST_SPACE = /^\s|\s$|(?<=\n)[ \t\n]|(?:(?<! ) |\t)(?=\n)|\r/g;
const AUTOLINK = /^(?:(?:https?|mailto):[^\s<>|]+|[\w.+-]+@(?:[a-z\d]+[.-])*[a-z\d]+)$/i;

/** Makes a text read as written to a reader of Markdown. */
export function escapeMarkdown(text: string): string {
  return text.replace(INLINE, '\\$&').replace(LINE_START, '\\$&').replaceAll(' \n', '&#32;\n');
}

/** Our own parser would keep the backslash of `\[` and of `C:\*`, and leave what is between dollar signs as typed. */
function escapeForOurParser(text: string): string {
  return escapeMarkdown(text).replace(/\\[^]|\$|:(?=[\\$])/g, (found) => {
    if (found === '$') return '\\$';
    return found === '\\[' || found === ':' ? entity(found.slice(-1)) : found;
  });
}

/** A list would count on from the one before it, unless its marker is another. */
export const numberMarker = (number: number, listsBefore: number) => `${number}${listsBefore % 2 ? ')' : '.'} `;

/** One backtick more than the longest run in a text. */
function fenceFor(text: string, atLeast: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  return '`'.repeat(Math.max(atLeast, longest + 1));
}

/** Markdown that parses back into the same document: here, or with `text` on a platform that has those escapes. */
export function commonMark(text: Dialect['text'] = escapeForOurParser): Dialect {
  return {
    text,
    code(code) {
      const fence = fenceFor(code, 1);
      const padding = /^`|`$/.test(code) || (code.startsWith(' ') && code.endsWith(' ') && code.trim()) ? ' ' : '';
      return fence + padding + code + padding + fence;
    },
    mark: (mark, inner) => OPENS + MARKERS[mark] + inner + CLOSES + MARKERS[mark],
    link(label, href, reads) {
      const isAutolink = isOwnLabel(reads, href) && label === text(reads) && AUTOLINK.test(reads);
      return isAutolink ? `<${reads}>` : `[${label}](${href.replace(/[()]|&(?=#?\w+;)/g, '\\$&')})`;
    },
    finish: (written) => settleMarkers(written.replace(LOST_SPACE, entity), text === escapeForOurParser),
    codeBlock: (code, language) => `${fenceFor(code, 3)}${language}\n${code}\n${fenceFor(code, 3)}`,
    heading: (inner, level) =>
      `${'#'.repeat(level)} ${inner.replaceAll('\n', entity).replace(/(?<=[ \t])#+$/, '\\$&')}`.trimEnd(),
    table({ align, rows }) {
      // A table takes one backslash off each pipe, even in code.
      const inCell = { ...this, code: (code: string) => this.code(code).replaceAll('|', '\\|') };
      const cell = (spans: Span[]) =>
        writeSpans(spans, inCell)
          .replaceAll('\n', '<br>')
          .replace(/(?<!\\)\|/g, '\\|');
      const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
      const [head = '', ...body] = rows.map((row) => line(row.map(cell)));
      return [head, line(align.map((side) => (side ? ALIGNMENTS[side] : '---'))), ...body].join('\n');
    },
    // Only another marker keeps two lists apart.
    bullet: (number, checked, listsBefore) =>
      (number === undefined ? (listsBefore % 2 ? '+ ' : '- ') : numberMarker(number, listsBefore)) +
      (checked === undefined ? '' : checked ? '[x] ' : '[ ] '),
    rule: '***',
    indentsCode: true,
  };
}
