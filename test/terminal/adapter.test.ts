import { PassThrough } from 'node:stream';
import { WriteStream } from 'node:tty';
import { type Content, chat } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { createTerminalAdapter } from 'chatlane/terminal';
import { createTestAdapter } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { failStatements } from '../host/support/driver.js';
import { streamingBot, terminalBot } from './support.js';

async function printed(reply: Content, isTTY = false) {
  const { output, type } = terminalBot({ isTTY, agent: ({ context }) => context.reply(reply) });
  output.columns = 200;
  await type('go\n');
  return output.written;
}

describe('a line', () => {
  it('is a direct message from the user', async () => {
    const agent = vi.fn();
    await terminalBot({ agent, user: { id: 'ada', name: 'Ada' } }).type('hi\r');

    expect(agent.mock.calls[0]![0].input).toMatchObject({
      adapter: 'terminal',
      event: 'direct',
      message: { text: 'hi', author: { id: 'ada', name: 'Ada' } },
    });
  });

  it('is answered if it was piped before the start, with CRLF or no line end', async () => {
    const { bot, terminal, input, output } = terminalBot({ isTTY: false });
    input.end('a\r\n\r\nb');

    await bot.start();
    await terminal.inputEnded();
    await bot.engine.idle();

    expect(output.written).toBe('Got a\nGot b\n');
  });

  it('that could not be stored is told of, before the input counts as ended', async () => {
    failStatements(/^INSERT INTO runs/);
    const { terminal, input, output, clock, type } = terminalBot({ isTTY: false, onError() {} });
    await type('hi\n');
    input.end();

    const atTheEnd = terminal.inputEnded().then(() => output.written);
    await clock.advance(5000);

    expect(await atTheEnd).toBe('A message could not be stored. Please send it again.\n');
  });
});

it('leaves a bot running after the input has ended, if it has another platform', async () => {
  const other = createTestAdapter();
  const input = new PassThrough().end();
  const { bot, clock } = terminalBot({
    adapters: [createTerminalAdapter({ input, output: new PassThrough() }), other],
  });
  await bot.start();
  await clock.advance(1000);

  await other.receive('hi');
  await bot.engine.idle();

  expect(other.posts).toMatchObject([{ text: 'Got hi' }]);
});

describe('a reply', () => {
  it('is printed once and plainly without a TTY', async () => {
    const { output, body, stream, type } = await streamingBot({ isTTY: false });

    await stream('**One** ', 'two');
    body.end();
    await type('');

    expect(output.written).toBe('One two\n');
  });

  it.each([
    ['# Sum\n\n6*7*8 is ~~1~~ `a_b`', 'Sum\n\n6*7*8 is ~~1~~ a_b'],
    ['3. a\n   - [x] b\n4. c', '3. a\n   • [x] b\n4. c'],
    ['> [Shop](https://a.example/x_y) https://b.example', '│ Shop (https://a.example/x_y) https://b.example'],
    ['| 名前 | n |\n|---|---|\n| a | <b> |', '名前 │ n\na    │ <b>'],
  ])('shows the Markdown %j', async (body, shown) => {
    expect(await printed({ body, format: 'markdown' })).toBe(`${shown}\n`);
  });

  it.each([
    [undefined, '\x1b[1mbold\x1b[22m\n'],
    ['1', 'bold\n'],
  ])('is styled as NO_COLOR=%s says', async (value, shown) => {
    const { output, stream } = await streamingBot();
    vi.stubEnv('NO_COLOR', value);
    Object.assign(output, { getColorDepth: WriteStream.prototype.getColorDepth });
    vi.stubEnv('COLORTERM', 'truecolor');
    vi.stubEnv('CI', undefined);

    await stream('**bold** ');

    expect(output.written).toContain(shown);
  });

  it.each<Content>([
    'a\x1b]0;title\x07\r\x9b\u202Eb',
    {
      body: 'a\x1b &#27; &#x202E; &#13; `\x07` [\x1b](https://a.example/&#27;)\n\n```\n\x1b[2J\n```\n\nb',
      format: 'markdown',
    },
    { body: 'a', buttons: [{ id: 'x', label: '\x1b[2J\u202Eb' }] },
  ])('never prints the control characters of %j', async (reply) => {
    expect(await printed(reply)).toMatch(/^a(?:\n|[^\p{Cc}\p{Bidi_Control}])*b\n$/u);
  });
});

describe('a button', () => {
  const menu = {
    channels: [chat.on({ interactions: ['action'] })],
    run: ({ input: { interaction, message }, context }) =>
      interaction
        ? context.reply(`Clicked ${interaction.value}`)
        : context.reply({ body: 'Pick', buttons: [{ id: 'pick', label: 'This\none', value: message.text }] }),
  };

  it('has a number of its own, which clicks it once', async () => {
    const { output, type } = terminalBot({ isTTY: false, agent: menu });

    for (const line of ['a\n', 'b\n', ' 2\n', '1\n', '1\n']) await type(line);

    expect(output.written).toBe('Pick\n[1] This one\nPick\n[2] This one\nClicked b\nClicked a\nPick\n[1] This one\n');
  });

  it('and a line are new again after a restart', async () => {
    const store = createMemoryStore();
    for (const _ of ['first', 'second']) {
      const { bot, output, type } = terminalBot({ isTTY: false, agent: menu, store });
      for (const line of ['a\n', '1\n']) await type(line);
      await bot.stop();

      expect(output.written).toBe('Pick\n[1] This one\nClicked a\n');
    }
  });

  it('is gone once an edit removes it', async () => {
    const { output, type } = terminalBot({
      async agent({ input: { message }, context }) {
        if (message.text === '1') return context.reply('A text');
        return context.edit(await context.reply({ body: 'Pick', buttons: [{ id: 'x', label: 'X' }] }), 'Too late');
      },
    });

    for (const line of ['a\r', '1\r']) await type(line);

    expect(output.shown).toEqual(['> a', 'Too late', '', '> 1', 'A text', '', '>']);
  });
});

it.each([
  [{ input: 'stdin' }, '"input": expected a readable stream'],
  [{ output: {} }, '"output": expected a writable stream'],
  [{ user: '' }, '"user": expected 1 to 64 characters'],
  [{ user: { name: 'Ada' } }, '"user": expected an id or { id, name }'],
  [{ prompt: '$' }, 'prompt'],
])('refuses the options %j', (options, message) => {
  expect(() => createTerminalAdapter(options as never)).toThrow(message);
});
