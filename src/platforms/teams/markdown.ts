import { autolink } from '../../text/markdown/autolink.js';
import { commonMark, escapeMarkdown, numberMarker } from '../../text/markdown/commonmark.js';
import type { Block } from '../../text/markdown/tree.js';
import { boxFor, type Dialect, writeBlocks } from '../../text/markdown/write.js';

/** A bot's text has no headings, tables, rules or tasks. It may hold HTML, and a bare line break is a space. */
const dialect: Dialect = {
  ...commonMark((text) => escapeMarkdown(text).replaceAll('\\<', '&lt;').replaceAll('\n', '  \n')),
  link: (label, href) => `[${label}](${href.replaceAll('(', '%28').replaceAll(')', '%29')})`,
  bullet: (number, checked, listsBefore) =>
    (number === undefined ? '- ' : numberMarker(number, listsBefore)) + boxFor(checked),
  heading: undefined,
  table: undefined,
  rule: undefined,
};

export function toMarkdown(blocks: Block[]): string {
  return writeBlocks(autolink(blocks), dialect);
}
