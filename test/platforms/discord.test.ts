import { describe, expect, it } from 'vitest';
import { startBot } from './support/bot.js';
import { discord } from './support/discord.js';
import { failureOf } from './support/waiting.js';

it('allows no mentions, since a link may hold one', async () => {
  const bot = await startBot(discord);
  await bot.send('https://example.com/@everyone');

  expect(bot.api.calls.at(-1)!.body).toMatchObject({
    content: 'https://example.com/@everyone',
    allowed_mentions: { parse: [] },
  });
});

it('lets mentions through with escapeText: false, and counts the brackets that the adapter adds', async () => {
  const bot = await startBot(discord, { channel: { escapeText: false } });
  await bot.send('@7 '.padEnd(1998, 'x'));

  await expect(bot.send('@7 '.padEnd(1999, 'x'))).rejects.toThrow('limit of 2000');
  expect(bot.api.calls.map(({ body }) => body.content)).toEqual(['<@7> '.padEnd(2000, 'x')]);
  expect(bot.api.calls[0]!.body).not.toHaveProperty('allowed_mentions');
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

describe('system messages', () => {
  it.each([
    ['a pin', 6, ''],
    ['a new member', 7, ''],
    ['a new thread, whose name is its text', 18, 'Plans'],
  ])('skips %s', async (_, type, text) => {
    const bot = await startBot(discord);

    expect(await bot.say({ text, raw: { type } })).toBe(200);
    expect(bot.texts()).toEqual([]);
    expect(bot.errors).toEqual([]);
  });

  it('takes a reply, and refuses a sticker aloud', async () => {
    const bot = await startBot(discord);
    await bot.say({ text: 'yes', raw: { type: 19 } });
    await bot.say({ text: '', raw: { sticker_items: [{ id: '1' }] } });

    expect(bot.texts()).toEqual(['yes']);
    expect(bot.errors).toMatchObject([{ name: 'ValidationError' }]);
  });

  it('skips one from the direct listener too', async () => {
    const bot = await startBot(discord);
    // What discord.js gives the listener. No gateway is started.
    const heard = (id: string, content: string, system: boolean) => ({
      id,
      content,
      system,
      channelId: '70',
      channel: { isThread: () => false },
      author: { id: '7', username: 'ada', bot: false },
      attachments: new Map(),
      createdAt: new Date(0),
      editedAt: null,
    });
    for (const message of [heard('1', 'Plans', true), heard('2', 'hi', false)]) {
      await (bot.adapter as any).handleGatewayMessage(message, false);
    }

    expect(bot.texts()).toEqual(['hi']);
  });
});

it('says that a chat is closed if its person takes no direct messages', async () => {
  const bot = await startBot(discord);
  bot.api.failPosts(discord.forbidden);

  expect((await failureOf(bot.send('hi'))).closedThreadId).toBe('discord:@me:70');
});
