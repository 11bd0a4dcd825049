import fc from 'fast-check';
import type { Block, Span } from '../../../src/text/markdown/tree.js';

const WORDS = ['a', 'word', 'a_b', '7', 'Привет', '你好', '。', '「', 'مرحبا', 'é', 'e\u0301', '👩‍👩‍👧', '𠀀', '€'];
const INLINE = [
  ...Array.from('*_~`[]()!<>|\\&#.:-+=  \t'),
  '**',
  '**',
  '***',
  '~~',
  '``',
  '&amp;',
  '&#32;',
  '&#10;',
  '\\|',
  '\\*',
];
const LINKS = [
  '](https://e.com/a_(b))',
  '](<https://e.com/é)> "t")',
  '<https://e.com/%C3%A9>',
  '<a@b.c>',
  '![',
  '](x:y)',
];
const STARTS = ['', '', '', '- ', '+ ', '1. ', '7) ', '  ', '   ', '    ', '> ', '# ', '- [x] ', '- [ ]', '| ', '\t'];
const LINES = ['', '', '```', '```js', '~~~', '---', '===', '|-|:-:|', 'a|b\n-|-:', '[a]: https://e.com/r', '-'];

const from = (...lists: string[][]) => fc.oneof(...lists.map((list) => fc.constantFrom(...list)));
const joined = (piece: fc.Arbitrary<string>, maxLength: number, gap = '') =>
  fc.array(piece, { maxLength, size: 'max' }).map((pieces) => pieces.join(gap));
const inline = joined(from(WORDS, WORDS, INLINE, INLINE, ['*', '**', '~~', '`', '['], LINKS), 14);
const line = fc.tuple(joined(from(STARTS), 3), fc.oneof(inline, inline, from(LINES))).map((pair) => pair.join(''));

/** Pieces of markup in any order, well-formed or not. */
export const anyMarkdown = joined(line, 10, '\n');

export const anySpans = fc.array(
  fc.record(
    {
      text: fc.array(from(WORDS, INLINE), { minLength: 1, maxLength: 2 }).map((pieces) => pieces.join('')),
      bold: fc.constant(true),
      italic: fc.constant(true),
      strike: fc.constant(true),
    },
    { requiredKeys: ['text'] },
  ),
  { minLength: 1, maxLength: 6 },
) as fc.Arbitrary<Span[]>;

/** Each character with its styles. White space has none to see, but in code. */
export function characters(spans: Span[]): string[] {
  return spans.flatMap(({ text, bold, italic, strike, code, href }) =>
    Array.from(text, (character) =>
      !code && /\s/.test(character)
        ? character
        : [character, bold && 'bold', italic && 'italic', strike && 'strike', code && 'code', href]
            .filter(Boolean)
            .join(' '),
    ),
  );
}

/** A document in a form that is the same however its spans are divided. */
export function comparable(blocks: Block[]): unknown[] {
  return blocks.flatMap((block): unknown => {
    if (block.type === 'paragraph' && block.spans.length === 0) return [];
    if ('spans' in block) return { ...block, spans: characters(block.spans) };
    if (block.type === 'quote') return { quote: comparable(block.blocks) };
    if (block.type === 'table') return { ...block, rows: block.rows.map((row) => row.map(characters)) };
    if (block.type !== 'list') return block;
    return { ...block, items: block.items.map((item) => ({ ...item, blocks: comparable(item.blocks) })) };
  });
}

/** All text of a document, in order. */
export function spansOf(blocks: Block[]): Span[] {
  return blocks.flatMap((block): Span[] => {
    if ('spans' in block) return block.spans;
    if (block.type === 'code') return [{ text: block.text, code: true }];
    if (block.type === 'quote') return spansOf(block.blocks);
    if (block.type === 'table') return block.rows.flat(2);
    return block.type === 'list' ? block.items.flatMap(({ blocks }) => spansOf(blocks)) : [];
  });
}
