import { expect, it } from 'vitest';
import { startBot } from './support/bot.js';
import { github } from './support/github.js';
import { failureOf } from './support/waiting.js';

it('finds a mention in any letter case, and in Markdown', async () => {
  const bot = await startBot(github);
  for (const text of ['@HELPBOT hi', '**@helpbot**, hi', 'https://example.com/@helpbot']) await bot.say(text);

  expect(bot.host.runs.map(({ input }) => input.event)).toEqual(['mention', 'mention', 'message']);
});

it('answers neither its own name nor any bot while it does not know its id', async () => {
  const bot = await startBot(github, { setUp: (_, api) => api.intercept('/user', () => github.forbidden) });
  for (const from of ['self', 'other bot', 'person'] as const) await bot.say({ from, text: from });

  expect(bot.texts()).toEqual(['person']);
});

it.each([
  ['_@ada_ example.com/@ada', '_@|ada_ example.com/@|ada'],
  ['[a](https://example.com/)@ada', '[a](https://example.com/)@|ada'],
  ['\\`&#64;ada`', '\\`&|#64;ada`'],
  ['Vec<T> &copy; <https://example.com>', 'Vec<|T> &|copy; <https://example.com>'],
  ['`Vec<T>`\n```html\n<p>&copy;</p>\n```', '`Vec<T>`\n```html\n<p>&copy;</p>\n```'],
])('sends %j with zero-width spaces at the bars of %j', async (text, sent) => {
  const bot = await startBot(github);
  await bot.send(text);

  expect(bot.api.posts[0]!.text.replaceAll('\u200B', '|')).toBe(sent);
});

it.each([
  ['its delay', { 'retry-after': '7' }, 'Slow down', 7000],
  [
    'the end of the hour',
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1700000900', date: 'Tue, 14 Nov 2023 22:13:20 GMT' },
    'API rate limit exceeded',
    900_000,
  ],
  ['a minute', {}, 'You have exceeded a secondary rate limit.', 60_000],
])('knows a rate limit that comes as a 403, and asks for %s', async (_, headers, message, retryAfterMs) => {
  const bot = await startBot(github);
  bot.api.failPosts({ status: 403, headers, json: { message } });

  expect(await failureOf(bot.send('hi'))).toMatchObject({ retryable: true, mayBeDelivered: false, retryAfterMs });
});
