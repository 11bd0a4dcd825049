import { inspect } from 'node:util';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startBot } from './support/bot.js';
import { discord } from './support/discord.js';
import { gchat } from './support/gchat.js';
import { github } from './support/github.js';
import { type Platform, TOKEN } from './support/platform.js';
import { slack } from './support/slack.js';
import { teams } from './support/teams.js';
import { telegram } from './support/telegram.js';
import { twilio } from './support/twilio.js';
import { whatsapp } from './support/whatsapp.js';

const WORDS = 'my-secret';

/** A bot whose adapter has its default logger, and all that the console has been given since its start. */
async function startLogging(platform: Platform) {
  const spies = (['info', 'warn', 'error'] as const).map((level) => vi.spyOn(console, level).mockReturnValue());
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  const bot = await startBot(platform, { adapter: { logger: undefined } });
  const printed = () =>
    inspect(
      spies.map(({ mock }) => mock.calls),
      { depth: 8 },
    );
  return { ...bot, printed };
}

it.each([discord, gchat, github, slack, teams, telegram, twilio, whatsapp])(
  '$name logs no text or token',
  async (platform) => {
    const bot = await startLogging(platform);
    await bot.say(WORDS);
    bot.api.failPosts({ status: 400, json: {} });
    await expect(bot.adapter.postMessage(platform.threadId(bot.api), WORDS as never)).rejects.toThrow();
    const headers = {
      'content-type': 'application/json',
      ...platform.sign(WORDS, { forged: false, attempt: 0, url: bot.api.url }),
    };
    const request = new Request(bot.api.url, { method: 'POST', headers, body: WORDS });
    await bot.channel.in!({ request, subpath: platform.name });

    expect(bot.texts()).toEqual([WORDS]);
    expect(bot.printed()).not.toContain(WORDS);
    expect(bot.printed()).not.toContain(TOKEN);
  },
);

it("logs that Discord's listener heard a message, but not its text or its ids", async () => {
  const bot = await startLogging(discord);
  // In place of discord.js's client. No gateway is started.
  const listeners = new Map<string, (message: object) => Promise<void>>();
  (bot.adapter as any).setupLegacyGatewayHandlers({ on: listeners.set.bind(listeners) }, () => false);
  await listeners.get('messageCreate')!({
    id: '1',
    content: WORDS,
    channelId: '7070',
    channel: { type: 1, isThread: () => false },
    author: { id: '7171', username: 'ada' },
    mentions: { has: () => false },
    attachments: new Map(),
    createdAt: new Date(0),
    editedAt: null,
  });

  expect(bot.texts()).toEqual([WORDS]);
  expect(bot.printed()).toContain('Discord Gateway message received');
  expect(bot.printed()).not.toMatch(/my-secret|7070|7171/);
});

it("logs that Twilio's adapter has started, but not its number", async () => {
  const bot = await startLogging(twilio);

  expect(bot.printed()).toContain('Twilio adapter initialized');
  expect(bot.printed()).not.toContain('phoneNumber');
});

it('still logs why a request failed', async () => {
  const bot = await startLogging(discord);
  bot.api.failPosts(discord.forbidden);
  await expect(bot.send('hi')).rejects.toThrow();

  expect(bot.printed()).toMatch(/status: 403[^]*Cannot send messages/);
});
