import { chat as subscribe } from 'chatlane';
import { createMemoryStore, defineAgent, Engine } from 'chatlane/engine';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { liveText } from '../host/support/stream.js';
import { RICH_PLATFORMS, type RichPlatform, type Seen, startRich } from './support/rich.js';
import { until } from './support/waiting.js';

/** Stands for a word. Each gets a number, so that a lost, doubled or moved one shows. */
const WORD = '§';
const SCRIPTS = ['w', 'слово', '词', 'كلمة', 'शब्द', '𠀀'];
const NUMBERED = new RegExp(`(?:${SCRIPTS.join('|')})\\d+q`, 'gu');
const PINGS = ['@ada', '@everyone', '<!channel>', '<@UADA>', '<users/all>', '<at>Ada</at>', '&#64;ada', '&lt;@7&gt;'];
const NOISE = ['*', '**', '_', '~~', '`', '```', '\\*', '[', ']', '<b>', '&', '👩‍👩‍👧', 'e\u0301', '。', '2 * 3'];
const STYLES = ['%', '%', '**%**', '*%*', '~~%~~', '`%`', '***%***', '[%](https://e.com/a_b)', '![%](https://e.com/i)'];
const BLOCKS = ['%', '%', '## %', '> %', '- %\n  - §', '3. %\n4. §', '- [x] %', '```js\n%\n\n  §\n```'];
const TABLE = '| a | b |\n|-|-:|\n| % | § |\n| § | @ada |';

const several = (item: fc.Arbitrary<string>, minLength: number, maxLength: number, gap: string) =>
  fc.array(item, { minLength, maxLength, size: 'max' }).map((items) => items.join(gap));
const within = (shapes: string[], inner: fc.Arbitrary<string>) =>
  fc.tuple(fc.constantFrom(...shapes), inner).map(([shape, text]) => shape.replace('%', () => text));
const piece = fc.oneof(
  { arbitrary: fc.constant(WORD), weight: 6 },
  fc.constantFrom(...PINGS, '[§](tg://user?id=1)'),
  fc.constantFrom(...NOISE),
);
// A line starts with a word, since what follows a fence is a label and not text.
const line = several(within(STYLES, several(piece, 1, 8, ' ')), 1, 8, ' ').map((text) => `${WORD} ${text}`);
const block = fc.oneof(within([...BLOCKS, TABLE], line), within(BLOCKS, several(line, 1, 6, ' ')));
const markdown = several(block, 8, 20, '\n\n').map((text) => {
  let count = 0;
  return text.replaceAll(WORD, () => `${SCRIPTS[++count % SCRIPTS.length]}${count}q`);
});

const wordsOf = (text: string) => text.replaceAll('\u200B', '').match(NUMBERED) ?? [];
const wordsIn = (seen: Seen[]) => seen.flatMap(({ text }) => wordsOf(text));

function expectSafe(seen: Seen[], maxChars: number) {
  expect(seen.filter(({ size, pings, fetches }) => size > maxChars || pings || fetches)).toEqual([]);
}

/** A real engine whose agent streams `body`. */
async function startStreaming(rich: RichPlatform) {
  const bot = await startRich(rich);
  await bot.channel.stop();
  const body = liveText();
  const run = ({ context }) => context.reply({ body, format: 'markdown' });
  const { clock } = bot.host;
  const engine = new Engine({
    store: createMemoryStore(),
    agents: [defineAgent({ name: 'agent', channels: [subscribe.on()], run })],
    channels: [bot.channel],
    clock,
    onError: (error) => bot.errors.push(error),
  });
  await engine.start();
  onTestFinished(() => {
    // After a failure the run would wait for more text.
    if (!body.writableEnded) body.end();
    return engine.stop();
  });
  await bot.say({ mention: true });
  return { ...bot, body, engine, clock };
}

describe.each(RICH_PLATFORMS)('$name', (rich) => {
  it('shows every word of any Markdown in order, within the limit and with no ping', async () => {
    const bot = await startRich(rich);
    let mostParts = 0;
    const property = fc.asyncProperty(markdown, async (body) => {
      const before = bot.chat.messages().length;
      await bot.send({ body, format: 'markdown' });
      const seen = bot.chat.messages().slice(before);
      mostParts = Math.max(mostParts, seen.length);

      expectSafe(seen, bot.platform.maxChars);
      expect(wordsIn(seen)).toEqual(wordsOf(body));
    });
    await fc.assert(property, { seed: 12, numRuns: 8, endOnFailure: true });

    expect([mostParts > 1, bot.errors]).toEqual([true, []]);
  });

  it('does so at each update of a stream, wherever its chunks end', async () => {
    const shares = fc.array(fc.integer({ min: 1, max: 999 }), { minLength: 4, maxLength: 4 });
    const property = fc.asyncProperty(markdown, fc.noBias(shares), async (text, shares) => {
      const bot = await startStreaming(rich);
      const expectWords = (sofar: string) => {
        const [shown, words] = [wordsIn(bot.chat.messages()), wordsOf(sofar)];
        expect(shown).toEqual(words);
        expectSafe(bot.chat.messages(), bot.platform.maxChars);
      };
      let done = 0;
      for (const end of shares.map((share) => Math.ceil((share * text.length) / 1000)).sort((a, b) => a - b)) {
        bot.body.write(text.slice(done, end));
        done = end;
        if (!rich.can.includes('edit')) continue;
        const last = wordsOf(text.slice(0, end)).at(-1);
        await until(() => bot.clock.advance(500).then(() => wordsIn(bot.chat.messages()).at(-1) === last));
        expectWords(text.slice(0, end));
      }
      bot.body.end(text.slice(done));
      await bot.engine.idle();

      expectWords(text);
      expect(bot.errors).toEqual([]);
    });
    await fc.assert(property, { seed: 12, numRuns: 3, endOnFailure: true });
  });
});
