import { parseMarkdown } from 'chat';
import { splitText } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

const LINES = Array.from({ length: 12 }, (_, index) => `${index % 2 ? '  ' : ''}call(${index});`);
const blocksOf = (node) => (node.type === 'code' ? [node] : (node.children ?? []).flatMap(blocksOf));
const indented = (indent: string, lines: string[]) => lines.map((line) => indent + line).join('\n');
const BLOCK = ['```js', ...LINES, '```'];

it.each([
  ['a second-level list', `1. one\n   - two\n${indented('     ', BLOCK)}\n\nDone.`],
  ['a list with CRLF', `- one\n  - two\n\n${indented('    ', BLOCK)}`.replaceAll('\n', '\r\n')],
  ['a bullet of its own', `1. one\n   - \`\`\`js\n${indented('     ', BLOCK.slice(1))}`],
  ['a wide number', `100. one\n${indented('     ', BLOCK)}`],
])('keeps a block in %s a block, wherever it is cut', async (_, body) => {
  for (let maxChars = 50; maxChars < body.length; maxChars++) {
    const ctx = outboundContext({ message: { body }, maxChars });
    await runStep(splitText(), ctx);
    const blocks = ctx.sends.flatMap((part) => blocksOf(parseMarkdown(part.body!)));

    expect(new Set(blocks.map(({ lang }) => lang))).toEqual(new Set(['js']));
    expect(blocks.flatMap(({ value }) => value.split(/\r?\n/))).toEqual(LINES);
    expect(Math.max(...ctx.sends.map((part) => part.body!.length))).toBeLessThanOrEqual(maxChars);
  }
});
