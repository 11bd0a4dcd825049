import { type ChannelMessage, InvalidAgentDefinitionError, splitText, ValidationError } from 'chatlane';
import { createTestHost, outboundContext, runStep } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { testChannel } from '../../support/channel.js';

async function send(message: Partial<ChannelMessage>, maxChars: number) {
  const ctx = outboundContext({ message, maxChars });
  await runStep(splitText(), ctx);
  return ctx.sends;
}
const split = async (body: string, maxChars: number) => (await send({ body }, maxChars)).map((part) => part.body);

describe('what it leaves alone', () => {
  it.each<[string, Partial<ChannelMessage>]>([
    ['a message that just fits', { title: 'abc', body: '12345' }],
    ['a title that just fits', { title: 'x'.repeat(10), body: '' }],
    ['an approval', { kind: 'approval', body: 'x'.repeat(50) }],
    ['a long blank, for render to refuse', { body: ' \n'.repeat(50) }],
  ])('%s', async (_, message) => {
    const ctx = outboundContext({ message, maxChars: 10 });

    expect(await runStep(splitText(), ctx)).toEqual({ calledNext: true });
    expect(ctx.sends).toEqual([]);
  });
});

describe('where it cuts prose', () => {
  const family = '👨‍👩‍👧‍👦';

  it.each([
    ['at a paragraph first', 'one\n\ntwo\nthree four five', 20, ['one', 'two\nthree four five']],
    ['then at a line', 'one\ntwo three four five', 20, ['one', 'two three four five']],
    ['then at a word', 'one two three four five', 20, ['one two three four', 'five']],
    ['right at the limit', 'aaaa bbbbb cc', 10, ['aaaa bbbbb', 'cc']],
    ['at a CRLF paragraph', 'one\r\n \r\ntwo\r\nthree four', 20, ['one', 'two\r\nthree four']],
    ['before an indent, which it keeps', '- one two\n  - three', 12, ['- one two', '  - three']],
    ['after Chinese punctuation', '你好世界。今天天气很好', 8, ['你好世界。', '今天天气很好']],
    ['not at a no-break space', 'a 10\u00a0000', 7, ['a', '10\u00a0000']],
    ['not inside an emoji', `abc${family}d`, 12, ['abc', `${family}d`]],
    ['not inside a flag', '🇩🇪🇫🇷🇯🇵', 7, ['🇩🇪', '🇫🇷', '🇯🇵']],
    ['not before an accent', 'abce\u0301f', 4, ['abc', 'e\u0301f']],
    ['not inside a URL', 'see:https://a.example/b。c', 22, ['see:', 'https://a.example/b。c']],
    ['not inside its scheme', `${'字'.repeat(18)}https://a.example`, 20, ['字'.repeat(18), 'https://a.example']],
    ['between joined URLs', 'https://a.example,https://b.example', 30, ['https://a.example,', 'https://b.example']],
    ['not inside an entity', 'abcdef&amp;g', 8, ['abcdef', '&amp;g']],
    ['not after a backslash', 'abc\\*d', 4, ['abc', '\\*d']],
    ['inside a URL that cannot fit', 'https://a.example/long', 12, ['https://a.ex', 'ample/long']],
    ['between the code points of a grapheme that cannot fit', family, 7, ['👨‍👩‍', '👧‍👦']],
    ['leaving no blank part', `a${' '.repeat(200)}\n\n${'\n'.repeat(200)}b\n\n\n\n\n\n\n\n`, 5, ['a', 'b']],
  ])('%s', async (_, body, maxChars, parts) => {
    expect(await split(body, maxChars)).toEqual(parts);
  });

  it('measures a part as it would be sent', async () => {
    const fits = (text: string) => text.replaceAll('&', '&amp;').length <= 12;
    const ctx = outboundContext({ message: { body: '&&&&&' }, maxChars: 12, fits });
    await runStep(splitText(), ctx);

    expect(ctx.sends.map(({ body }) => body)).toEqual(['&&', '&&', '&']);
  });
});

describe('code blocks', () => {
  it.each([
    ['backticks', '```ts\n', '\n', '\n```'],
    ['tildes', '~~~ts\n', '\n', '\n~~~'],
    ['a long fence', '`````\n', '\n', '\n`````'],
    ['an indented fence', '    ```\n', '\n', '\n    ```'],
    ['CRLF', '```ts\r\n', '\r\n', '\r\n```'],
  ])('closes and reopens one with %s', async (_, open, lineEnd, close) => {
    const block = (...lines: string[]) => open + lines.join(lineEnd) + close;
    const [a, b, c] = ['a', '  b', 'c'].map((line) => line.padEnd(20, ';')) as [string, string, string];

    expect(await split(block(a, b, c), block(a, b).length + 5)).toEqual([block(a, b), block(c)]);
  });

  it.each([
    ['a shorter fence', '````md', '```', '````'],
    ['the other kind of fence', '~~~', '```', '~~~'],
    ['a fence with a label', '```', '```js', '```'],
    ['a fence deep in the code', '```', '    ```', '```'],
  ])('does not take %s for the end', async (_, open, inner, close) => {
    const line = 'x'.repeat(20);

    expect(await split([open, inner, line, line, close].join('\n'), 40)).toEqual([
      [open, inner, line, close].join('\n'),
      [open, line, close].join('\n'),
    ]);
  });

  it.each([
    ['keeps one that fits whole', 'intro text\n\n```\na\n\nbbbbbbbb\n```', ['intro text', '```\na\n\nbbbbbbbb\n```']],
    [
      'keeps the blank lines at a cut',
      '```\naaaaaaaaaaaaaaaa\n\nb\n```',
      ['```\naaaaaaaaaaaaaaaa\n```', '```\n\nb\n```'],
    ],
    ['sends no empty one', `intro\n\`\`\`\n${'x'.repeat(16)}\n\`\`\``, ['intro', `\`\`\`\n${'x'.repeat(16)}\n\`\`\``]],
    ['closes one left open', '```\naaaaaaaaaaaa\nbbbbbbbbbbbb', ['```\naaaaaaaaaaaa\n```', '```\nbbbbbbbbbbbb\n```']],
    ['follows one in a list', '- ```\n  aaaaaa\n  bbbbbb\n  ```', ['- ```\n  aaaaaa\n  ```', '  ```\n  bbbbbb\n  ```']],
    ['sees none in inline code', '```a``` is short\nand this is prose', ['```a``` is short', 'and this is prose']],
    ['makes none out of prose', 'a fence is opened with ``` in chat', ['a fence is opened', 'with ``` in chat']],
  ])('%s', async (_, body, parts) => {
    expect(await split(body, 24)).toEqual(parts);
  });

  it('cuts a 5,000-character line of code with an emoji across the limit', async () => {
    const [before, after] = ['x'.repeat(4085), `😀${'y'.repeat(913)}`];

    expect(await split(`\`\`\`js\n${before}${after}\n\`\`\``, 4096)).toEqual([
      `\`\`\`js\n${before}\n\`\`\``,
      `\`\`\`js\n${after}\n\`\`\``,
    ]);
  });

  it('does not repeat a label that is really code', async () => {
    const parts = await split(`\`\`\`${'x'.repeat(150)}\n\`\`\``, 100);

    expect(parts).toEqual([`\`\`\`${'x'.repeat(93)}\n\`\`\``, `\`\`\`\n${'x'.repeat(57)}\n\`\`\``]);
  });

  it('takes a fence that leaves no room for code as prose', async () => {
    expect(await split('`'.repeat(25), 10)).toEqual(['`'.repeat(10), '`'.repeat(10), '`'.repeat(5)]);
  });
});

describe('titles and keys', () => {
  it('counts the title, and gives it to the first part alone', async () => {
    expect(await send({ key: 'k', title: 'Title', body: 'one two three' }, 15)).toEqual([
      { kind: 'message', key: 'k#part-1', title: 'Title', body: 'one two' },
      { kind: 'message', key: 'k#part-2', body: 'three' },
    ]);
  });

  it('splits a title that is too long by itself', async () => {
    expect(await send({ key: 'k', title: 'a very long title', body: 'hi' }, 12)).toEqual([
      { kind: 'message', key: 'k#part-1', body: 'a very long' },
      { kind: 'message', key: 'k#part-2', body: 'title\n\nhi' },
    ]);
  });

  it('shows part 1 once when part 2 of 3 fails once', async () => {
    const { channel, adapter } = testChannel({ defaultAddress: { adapter: 'test', threadId: 'test:direct' } });
    channel.outbound.use(splitText());
    await channel.start(createTestHost());
    const parts = ['a', 'b', 'c'].map((letter) => letter.repeat(3000));
    const message = { kind: 'message', key: 'k', body: parts.join('\n') } as const;
    const keys = new Set<string>();
    const sent = {
      has: (key: string) => keys.has(key),
      add: (key: string) => keys.add(key).size === 1 && adapter.fail(),
    };

    await expect(channel.out(message, undefined, { sent })).rejects.toMatchObject({ code: 'chat_request' });
    expect(adapter.posts).toHaveLength(1);
    await channel.out(message, undefined, { sent });

    expect(adapter.posts.map(({ text }) => text)).toEqual(parts);
  });
});

describe('its limits', () => {
  it('sends up to maxParts, and nothing of a message that needs more', async () => {
    const within = outboundContext({ message: { body: 'aaa bbb' }, maxChars: 4 });
    const beyond = outboundContext({ message: { body: 'aaa bbb c' }, maxChars: 4 });

    await runStep(splitText({ maxParts: 2 }), within);
    await expect(runStep(splitText({ maxParts: 2 }), beyond)).rejects.toThrow(
      /more than 2 parts.*nothing was sent.*maxParts/,
    );

    expect([within.sends.length, beyond.sends.length]).toEqual([2, 0]);
  });

  it('refuses a huge text without looking for a cut', async () => {
    const fits = vi.fn((text: string) => text.length <= 4096);
    const ctx = outboundContext({ message: { body: 'x'.repeat(50_000_000) }, fits });

    await expect(runStep(splitText(), ctx)).rejects.toThrow(ValidationError);
    expect(fits).toHaveBeenCalledOnce();
  });

  it('refuses a limit that no character fits', async () => {
    await expect(split('😀😀', 1)).rejects.toThrow(/leaves no room/);
  });

  it('names a wrong option', () => {
    expect(() => splitText({ maxParts: 0 })).toThrow(InvalidAgentDefinitionError);
  });
});
