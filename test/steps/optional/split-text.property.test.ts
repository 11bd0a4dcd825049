import { splitText } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';

const RUNS = { seed: 20_300_101, numRuns: 200 };
const URLS = ['https://a.example/x?y=1&z=2', 'https://例え.example/道'];
const WORDS = ['word', 'Привет', 'مرحبا', 'नमस्ते', '你好。', '世界', 'สวัสดี', '한국어', 'e\u0301\u0302', '<a&b>', '@all'];
const EMOJI = ['😀', '👍🏽', '👨‍👩‍👧‍👦', '🇯🇵🇩🇪', '1️⃣'];

const escaped = (text: string) => text.replace(/[&<>]/g, '&amp;').replaceAll('@', '@\u200b');
const joined = (pieces: fc.Arbitrary<string>, maxLength: number, separator = '') =>
  fc.array(pieces, { minLength: 1, maxLength, size: 'max' }).map((all) => all.join(separator));
const line = joined(fc.constantFrom(...WORDS, ...EMOJI, ...URLS.map((url) => `${url} `), ' ', ' ', ' '), 30).map(
  (text) => `x${text}`,
);
const block = fc
  .tuple(fc.constantFrom('```', '~~~', '`````', '  ```'), fc.constantFrom('', 'ts'), joined(line, 5, '\n'))
  .map(([fence, label, code]) => `${fence}${label}\n${code}\n${fence}`);
const markdown = fc
  .tuple(joined(fc.oneof(line, line, block, fc.constant('')), 10, '\n'), fc.constantFrom('\n', '\r\n'))
  .map(([text, lineEnd]) => text.replaceAll('\n', lineEnd));

async function split(title: string | undefined, body: string, maxChars: number) {
  const ctx = outboundContext({ message: { title, body }, maxChars, fits: (text) => escaped(text).length <= maxChars });
  await runStep(splitText({ maxParts: 10_000 }), ctx, (ctx) => ctx.send(ctx.message));
  return ctx.sends.map((part) => [part.title, part.body].filter(Boolean).join('\n\n'));
}

const segmenter = new Intl.Segmenter();

/** The visible graphemes of a text, each marked as code or prose, and whether its fences balance. */
function read(text: string) {
  const graphemes: string[] = [];
  let open: string | undefined;
  for (const line of text.split(/\r?\n/)) {
    const [, fence, label] = /^ *(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (fence) open = open ? undefined : fence + label;
    else for (const { segment } of segmenter.segment(line)) if (segment.trim()) graphemes.push(`${open}:${segment}`);
  }
  return { graphemes, balanced: !open };
}

it('keeps every grapheme, URL and code block, in order, in parts that fit after escaping', async () => {
  const title = fc.option(line, { nil: undefined });
  await fc.assert(
    fc.asyncProperty(title, markdown, fc.integer({ min: 60, max: 400 }), async (title, body, maxChars) => {
      const whole = [title, body].filter(Boolean).join('\n\n');
      fc.pre(whole.trim() !== '');
      const parts = await split(title, body, maxChars);

      expect(parts.filter((part) => escaped(part).length > maxChars || !part.trim())).toEqual([]);
      expect(parts.filter((part) => !read(part).balanced || read(part).graphemes.length === 0)).toEqual([]);
      expect(parts.flatMap((part) => read(part).graphemes).join()).toBe(read(whole).graphemes.join());
      for (const url of URLS) expect(parts.join('\n').split(url).length).toBe(whole.split(url).length);
    }),
    RUNS,
  );
});

it('makes well-formed parts that fit, and loses nothing, of any text at all', async () => {
  const debris = fc.constantFrom(
    '```',
    '~~~',
    '`',
    '\n',
    '\r',
    '\r\n',
    ' ',
    '\t',
    '\u0301',
    '\u200d',
    '- ',
    'http://',
    '&',
  );
  const text = joined(fc.oneof(debris, debris, fc.string({ unit: 'binary', maxLength: 3 })), 150);
  await fc.assert(
    fc.asyncProperty(text, fc.integer({ min: 24, max: 80 }), async (body, maxChars) => {
      fc.pre(body.trim() !== '');
      const parts = await split(undefined, body, maxChars);

      expect(parts.filter((part) => escaped(part).length > maxChars || !part.trim() || /\p{Cs}/u.test(part))).toEqual(
        [],
      );
      // Fences and their labels are added, so the text is looked for in what went out.
      const sent = parts.join('');
      let at = 0;
      for (const character of body.replace(/\s/g, '')) {
        at = sent.indexOf(character, at) + 1;
        expect(at).toBeGreaterThan(0);
      }
    }),
    RUNS,
  );
});
