import { expect, it } from 'vitest';
import { parseMarkdown } from '../../../src/text/markdown/parse.js';
import { PLAIN, writeBlocks } from '../../../src/text/markdown/write.js';

const plain = (source: string) => writeBlocks(parseMarkdown(source), PLAIN);

it.each([
  ['a link’s title', '[a](https://e.com "Title")', 'a (https://e.com) (Title)'],
  ['cells past the head', '> |a|\n> |-|\n> |`b|c`| d|', 'a\n------\nb|c| d'],
  ['a definition that no link uses', '[a]\n\n[a]: https://e.com\n[^1]: Note', 'a (https://e.com)\n\n[^1]: Note'],
  ['both targets of a linked image', '[![*a*](https://e.com/i)](https://e.com)', 'a (https://e.com/i) https://e.com'],
  ['the target of a link that may act', '[a](tg://user?id=1)', 'a (tg://user?id=1)'],
  ['one URL for a label in several styles', '[a **b** c](https://e.com)', 'a b c (https://e.com)'],
  ['an escaped box', '- \\[x] a\n- [x] b\n- [ ]', '• [x] a\n☑ b\n☐'],
  ['what is inside many brackets', `${'['.repeat(99)}a${']'.repeat(99)}`, `${'['.repeat(99)}a${']'.repeat(99)}`],
])('keeps %s', (_, source, shown) => {
  expect(plain(source)).toBe(shown);
});

it.each([
  ['nine quotes', `${'> '.repeat(9)}**a**`],
  ['more lists than the parser reads', `${'- '.repeat(99)}**a**`],
  ['many short rows under a wide head', `${'|a'.repeat(99)}\n${'|-'.repeat(99)}\n${'b\n'.repeat(99)}`],
  ['80 KB of nothing but quotes', '>>>>>>>x\n\n'.repeat(8000)],
  ['many references to a long URL', `${'[a] '.repeat(99)}\n\n[a]: https://e.com/${'x'.repeat(999)}`],
])('reads %s as plain text', (_, text) => {
  expect(parseMarkdown(text)).toEqual([{ type: 'paragraph', spans: [{ text }] }]);
});

it('leaves a paragraph with thousands of markers as typed, and reads the next', () => {
  const dense = '*a* '.repeat(3000).trim();

  expect(plain(`${dense}\n\n*b*`)).toBe(`${dense}\n\nb`);
});

it('reads a table of 80 KB as one', () => {
  const [table] = parseMarkdown(`| Item | Price |\n|-|-|\n${'| Widget | 12.50 |\n'.repeat(4200)}`);

  expect(table).toMatchObject({ type: 'table', rows: { length: 4201 } });
});

it('reads eight quotes', () => {
  expect(plain(`${'> '.repeat(8)}**a**`)).toBe(`${'> '.repeat(8)}a`);
});

it('does not pad each row of a table to one long cell', () => {
  const source = `|${'a'.repeat(999)}|b|\n|-|-|\n|c|d|`;

  expect(plain(source).split('\n').at(-1)).toBe(`${'c'.padEnd(40)} | d`);
});
