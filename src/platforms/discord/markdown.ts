import { outside } from '../../text/escapes.js';
import { type Dialect, isOwnLabel } from '../../text/markdown/write.js';

const MARKERS = { bold: '**', italic: '*', strike: '~~' };
const INLINE = /[\\`*_~|[<]/g;
const LINE_START = /(?<=^[ \t]{0,3})[#>-]|(?<=^[ \t]{0,3}\d{1,9})\./gm;
/** Less the punctuation that ends a sentence. */
const URL_IN_TEXT = /https?:\/\/[^\s<>`]*[^\s<>`.,:;!?"')\]]/g;

/** Discord takes a backslash in a URL for part of it, so a URL goes in angle brackets instead. */
function text(prose: string): string {
  const escape = (stretch: string) => stretch.replace(INLINE, '\\$&').replace(LINE_START, '\\$&');
  return outside(URL_IN_TEXT, prose, escape).replace(URL_IN_TEXT, '<$&>');
}

/** Code has no escapes there. What its fence cannot hold keeps its characters and loses its font. */
export const DISCORD: Dialect = {
  text,
  code(code) {
    if (code.includes('``')) return text(code);
    return code.includes('`') ? `\`\`${code.replace(/^`/, ' `').replace(/`$/, '` ')}\`\`` : `\`${code}\``;
  },
  codeBlock: (code, language) => (code.includes('```') ? text(code) : code && `\`\`\`${language}\n${code}\n\`\`\``),
  mark: (mark, inner) => MARKERS[mark] + inner + MARKERS[mark],
  link(label, href, reads) {
    const isWeb = /^http/i.test(href);
    if (isOwnLabel(reads, href)) return isWeb ? `<${href}>` : label;
    // It masks only a web link, and none whose label could pass for another.
    if (isWeb && !/[[\]\n@]|:\/\//.test(reads)) return `[${label}](<${href}>)`;
    return `${label} (${isWeb ? `<${href}>` : text(href)})`;
  },
  heading: (inner, level) => inner && `${'#'.repeat(Math.min(level, 3))} ${inner.replaceAll('\n', ' ')}`,
};
