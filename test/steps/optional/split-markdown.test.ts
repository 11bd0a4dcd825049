import { splitText } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseMarkdown } from '../../../src/text/markdown/parse.js';
import { anyMarkdown, characters, spansOf } from '../../text/support/markdown.js';

async function split(body: string, maxChars: number) {
  const ctx = outboundContext({ message: { body, format: 'markdown' }, maxChars });
  await runStep(splitText({ maxParts: 1000 }), ctx);
  return ctx.sends.length > 0 ? ctx.sends.map((part) => part.body!) : [body];
}

describe('Markdown', () => {
  it.each([
    ['a style', '**one two three four five**', 20, ['**one two three**', '**four five**']],
    ['a link', '[one two three](http://e.co)', 24, ['[one two](http://e.co)', '[three](http://e.co)']],
    ['a quote', '> one two three four five', 20, ['> one two three four', '> five']],
    ['numbers', '1. one two\n1. three\n1. four', 20, ['1. one two\n2. three', '3. four']],
    ['an item', '1. one two three four\n2. five', 16, ['1. one two three', 'four\n\n2. five']],
    ['code', '> ```js\n>  a\n>  b\n> ```', 20, ['> ```js\n>  a\n> ```', '> ```js\n>  b\n> ```']],
    ['a heading’s text', 'one two\n\n# Head\n\nthree', 20, ['one two', '# Head\n\nthree']],
    ['a bare URL', '你好你好https://e.co/abc', 18, ['你好你好', 'https://e.co/abc']],
    ['an emoji', '👩‍👩‍👧👩‍👩‍👧', 12, ['👩‍👩‍👧', '👩‍👩‍👧']],
  ])('carries %s across a cut', async (_, body, maxChars, parts) => {
    expect(await split(body, maxChars)).toEqual(parts);
  });

  it('repeats the head of a table', async () => {
    const head = '| a |\n| --: |';
    const rows = ['| one one |', '| two two |', '| six six |'];

    expect(await split([head, ...rows].join('\n'), 40)).toEqual([
      `${head}\n${rows[0]}\n${rows[1]}`,
      `${head}\n${rows[2]}`,
    ]);
  });

  it.each([
    ['a link longer than a part', `[a](https://e.co/${'x'.repeat(99)})`, `a(https://e.co/${'x'.repeat(99)})`],
    ['a head longer than a part', `|${'x'.repeat(99)}|\n|-|\n|a|\n|b|`, `${'x'.repeat(99)}ab`],
    ['what is nested too deeply', `${'> '.repeat(99)}**a**`, `${'>'.repeat(99)}**a**`],
  ])('cuts %s as text', async (_, body, text) => {
    const parts = await split(body, 40);
    const spans = parts.flatMap((part) => spansOf(parseMarkdown(part)));

    expect(spans.map((span) => span.text.replace(/\s/g, '')).join('')).toBe(text);
    expect(Math.max(...parts.map(({ length }) => length))).toBeLessThanOrEqual(40);
  });

  it('keeps a long line of code character for character', async () => {
    const code = 'a  b\t`c` '.repeat(20);
    const parts = await split(`\`\`\`\n${code}\n\`\`\``, 40);

    expect(parts.map((part) => spansOf(parseMarkdown(part))[0]!.text).join('')).toBe(code);
  });

  it('keeps every character with its styles, in parts that fit', async () => {
    const visible = (source: string) => characters(spansOf(parseMarkdown(source))).filter((one) => /^[^\s|]/.test(one));
    // A table's head is there more than once.
    const noTable = anyMarkdown.filter((body) => !JSON.stringify(parseMarkdown(body)).includes('"table"'));
    const property = fc.asyncProperty(noTable, fc.integer({ min: 120, max: 200 }), async (body, maxChars) => {
      const parts = await split(body, maxChars);

      expect(parts.flatMap(visible)).toEqual(visible(body));
      expect(parts.filter(({ length }) => length > maxChars)).toEqual([]);
    });
    await fc.assert(property, { seed: 12, numRuns: 300 });
  });

  it('leaves earlier parts alone as a text grows', async () => {
    const body = `# Head\n\n${'Some words here. '.repeat(9)}\n\n${'1. an item\n'.repeat(12)}\n\`\`\`\n${'a line\n'.repeat(20)}`;
    const whole = await split(body, 60);

    for (let end = 1; end < body.length; end += 3) {
      const earlier = (await split(body.slice(0, end), 60)).slice(0, -2);
      expect(earlier).toEqual(whole.slice(0, earlier.length));
    }
  });
});

it.each(['text', 'markdown'] as const)('splits the last part of %s again to fit beside its buttons', async (format) => {
  const buttons = [{ id: 'a', label: 'A' }];
  const files = [{ name: 'a.txt', data: Uint8Array.of(1) }];
  const ctx = outboundContext({
    message: { key: 'k', body: 'one two three four five six', format, buttons, files },
    maxChars: 14,
    fits: (text, like = { buttons }) => text.length <= (like.buttons ? 9 : 14),
  });
  await runStep(splitText(), ctx);

  expect(ctx.sends.map(({ key, body, files, buttons }) => [key, body, files, buttons])).toEqual([
    ['k#part-1', 'one two three', files, undefined],
    ['k#part-2', 'four five', undefined, undefined],
    ['k#part-3', 'six', undefined, buttons],
  ]);
});
