import { type Dialect, isOwnLabel, writeSpans } from './write.js';

const MARKERS = { bold: '**', italic: '*', strike: '~~' };
const ALIGNMENTS = { left: ':--', center: ':-:', right: '--:' };
const INLINE = /[\\`*[\]<~|]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w{1,32};)|!$/gu;
const LINE_START = /(?<=^[ \t]{0,3})[#>+=-]|(?<=^[ \t]{0,3}\d{1,9})[.)]/gm;

/** Makes a text read as written to a reader of Markdown. */
export function escapeMarkdown(text: string): string {
  return text.replace(INLINE, '\\$&').replace(LINE_START, '\\$&');
}

/** One backtick more than the longest run in a text. */
export function fenceFor(text: string, atLeast: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  return '`'.repeat(Math.max(atLeast, longest + 1));
}

/** Markdown that parses back into the same document. `text` lets a platform add escapes of its own. */
export function commonMark(text: Dialect['text'] = escapeMarkdown): Dialect {
  const dialect: Dialect = {
    text,
    code(code) {
      const fence = fenceFor(code, 1);
      const padding = /^`|`$/.test(code) || (code.startsWith(' ') && code.endsWith(' ') && code.trim()) ? ' ' : '';
      return fence + padding + code + padding + fence;
    },
    mark: (mark, inner) => MARKERS[mark] + inner + MARKERS[mark],
    link: (label, href, reads) =>
      isOwnLabel(reads, href) ? `<${reads}>` : `[${label}](${href.replace(/[()]|&(?=#?\w+;)/g, '\\$&')})`,
    codeBlock: (code, language) => `${fenceFor(code, 3)}${language}\n${code}\n${fenceFor(code, 3)}`,
    heading: (inner, level) => `${'#'.repeat(level)} ${inner.replaceAll('\n', ' ')}`,
    table({ align, rows }) {
      const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
      const [head = '', ...body] = rows.map((row) =>
        line(row.map((spans) => writeSpans(spans, dialect).replace(/(?<!\\)\|/g, '\\|'))),
      );
      return [head, line(align.map((side) => (side ? ALIGNMENTS[side] : '---'))), ...body].join('\n');
    },
    bullet: (number, checked) =>
      (number === undefined ? '- ' : `${number}. `) + (checked === undefined ? '' : checked ? '[x] ' : '[ ] '),
    rule: '***',
    indentsCode: true,
  };
  return dialect;
}
