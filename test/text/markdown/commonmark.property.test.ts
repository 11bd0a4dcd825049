import fc from 'fast-check';
import { expect, it } from 'vitest';
import { commonMark } from '../../../src/text/markdown/commonmark.js';
import { parseMarkdown } from '../../../src/text/markdown/parse.js';
import type { Block } from '../../../src/text/markdown/tree.js';
import { writeBlocks } from '../../../src/text/markdown/write.js';
import { anyMarkdown, anySpans, comparable } from '../support/markdown.js';

const RUNS = { seed: 12, numRuns: 1500 };

function expectToReadBack(blocks: Block[]) {
  const written = writeBlocks(blocks, commonMark());
  expect(comparable(parseMarkdown(written)), JSON.stringify(written)).toEqual(comparable(blocks));
}

it('writes any document so that it reads back the same', () => {
  fc.assert(
    fc.property(anyMarkdown, (source) => expectToReadBack(parseMarkdown(source))),
    RUNS,
  );
});

it('writes any styles next to any characters', () => {
  fc.assert(
    fc.property(anySpans, (spans) => expectToReadBack([{ type: 'paragraph', spans }])),
    RUNS,
  );
});

it('leaves a dialect its hard breaks', () => {
  const dialect = commonMark((text) => text.replaceAll('\n', '  \n'));

  expect(writeBlocks(parseMarkdown('a\nb'), dialect)).toBe('a  \nb');
});

it.each([
  'A **bold**, *slanted* and ~~gone~~ `word`, 你好**世界**你好, snake_case.',
  '- a\n\n  b\n  - c\n\n+ d',
  '> a\n>\n> b',
  '[a **b** c](https://e.com/a\\(b\\)) <https://e.com/é>',
  '| `a\\|b` |\n| --- |\n| c\\|d |',
  '-\n  -\n    -',
])('writes %j as it was', (source) => {
  expect(writeBlocks(parseMarkdown(source), commonMark())).toBe(source);
});
