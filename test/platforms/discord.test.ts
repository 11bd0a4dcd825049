import { expect, it } from 'vitest';
import { startBot } from './support/bot.js';
import { discord } from './support/discord.js';
import { failureOf } from './support/waiting.js';

it('answers a mention in the thread that the adapter opened for it', async () => {
  const bot = await startBot(discord);
  await bot.say({ id: 500, mention: true });
  await bot.send('hello', bot.host.runs[0]!.address);

  expect(bot.api.posts).toEqual([{ chat: '500', text: 'hello' }]);
});

it('allows no mentions, since a link may hold one', async () => {
  const bot = await startBot(discord);
  await bot.send('https://example.com/@everyone');

  expect(bot.api.calls.at(-1)!.body).toEqual({
    content: 'https://example.com/@everyone',
    allowed_mentions: { parse: [] },
  });
});

it('lets mentions through with escapeText: false, and counts the brackets that the adapter adds', async () => {
  const bot = await startBot(discord, { channel: { escapeText: false } });
  await bot.send('@7 '.padEnd(1998, 'x'));

  await expect(bot.send('@7 '.padEnd(1999, 'x'))).rejects.toThrow('limit of 2000');
  expect(bot.api.calls.map(({ body }) => body)).toEqual([{ content: '<@7> '.padEnd(2000, 'x') }]);
});

it("counts the plain text for a platform's own post", async () => {
  const sent: string[] = [];
  const platform = {
    prepare:
      ({ text = '' }) =>
      async () =>
        sent.push(text),
  };
  const bot = await startBot(discord, { channel: { platform } });
  await bot.send('@7 '.padEnd(2000, 'x'));

  expect(sent).toEqual(['@7 '.padEnd(2000, 'x')]);
});

it('reads a delay in fractions of a second', async () => {
  const bot = await startBot(discord);
  bot.api.failPosts(discord.rateLimited(0.25));

  expect(await failureOf(bot.send('hi'))).toMatchObject({ retryAfterMs: 250 });
});

it("names Discord's code for a refusal", async () => {
  const bot = await startBot(discord);
  bot.api.failPosts(discord.forbidden);

  await expect(bot.send('hi')).rejects.toThrow('may not post in that chat (50007)');
});
