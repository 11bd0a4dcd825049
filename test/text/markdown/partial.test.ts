import { describe, expect, it } from 'vitest';
import { parseMarkdown } from '../../../src/text/markdown/parse.js';
import { closeMarkup } from '../../../src/text/markdown/partial.js';
import { PLAIN, writeBlocks } from '../../../src/text/markdown/write.js';

describe('closeMarkup', () => {
  it.each([
    ['One **tw', 'One **tw**'],
    ['One **two*', 'One **two**'],
    ['One **two ', 'One **two**'],
    ['One **two\n', 'One **two**'],
    ['***a ~~b _c', '***a ~~b _c_~~***'],
    ['~~a~', '~~a~~'],
    ['你好**世', '你好**世**'],
    ['は**「送', 'は**「送**'],
    ['a **$', 'a **$**'],
    ['**6*7', '**6*7**'],
    ['**6 * ', '**6**'],
    ['**a $x^2 \\, y', '**a $x^2 \\, y**'],
    ['> - **a\n>   b', '> - **a\n>   b**'],
    ['# A *b', '# A *b*'],
    ['Run `a *b', 'Run `a *b`'],
    ['**Run ``a`', '**Run ``a``**'],
    ['See [a](http://ex', 'See [a]()'],
    ['See ![a](http://ex/(1)', 'See ![a]()'],
    ['See [**a', 'See [**a**]()'],
    ['See <https://ex', 'See'],
    ...['*', '**', '_', '~', '`', '\\', '[', '![', '&', '&am', '&#x1', '**`', '**['].map((end) => [`a ${end}`, 'a']),
    ...['-', '=', '#', '1.', '- [', '- [x]', '``', '>'].map((line) => [`a\n${line}`, 'a']),
    ['a\n```j', 'a\n'],
    ['```js\na **b\n``', '```js\na **b'],
    ['a\n\n| b | c', 'a\n\n'],
    ['a\n\n| b | c |\n|--|-', 'a\n\n'],
    ['| a | b |\n|-|-|\n| *c | **d', '| a | b |\n|-|-|\n| *c | **d**'],
  ])('makes %j into %j', (text, closed) => {
    expect(closeMarkup(text)).toBe(closed);
  });

  it.each([
    '2 * 3',
    '2*3',
    '6*7*',
    '5**2 + 12**2',
    'snake_case',
    '__init__',
    'use _id and',
    'x = [1, 2',
    '\\(a \\, b *c',
    'https://e.com/__ma',
    'list[0',
    'a \\*b',
    'a `*b` c',
    '**a\n\nb',
    '[a](http://ex/_b) c',
    '```\n**a `b [c &am\\',
    '```\na\n```',
    '    **a',
  ])('leaves %j as it is', (text) => {
    expect(closeMarkup(text)).toBe(text);
  });

  it('shows no marker at any point of an answer', () => {
    const answer = [
      '# A **plan**',
      'Use ***both*** `code` and ~~old~~ _new_ [a **link**](https://example.com/a_(b)) or ![pic](https://e.com/p) &copy;',
      '- [x] **done**\n- [ ] open\n  1. *inner*',
      '```js\nlet a\n```',
      '> **said**\n> more',
      '---',
      'End.',
    ].join('\n\n');

    for (let end = 0; end <= answer.length; end++) {
      const blocks = parseMarkdown(closeMarkup(answer.slice(0, end)));
      const shown = writeBlocks(blocks, { ...PLAIN, link: (label) => label });
      expect(shown, answer.slice(0, end)).not.toMatch(/[*_~`#[\]&\\]|http/);
    }
  });
});
