import { expect, it } from 'vitest';
import { startBot } from './support/bot.js';
import { gchat } from './support/gchat.js';

it('without botUserId still knows a mention, and does not answer itself', async () => {
  const bot = await startBot(gchat, { adapter: { botUserId: undefined } });
  await bot.say({ from: 'self' });
  await bot.say({ mention: true, text: 'hi' });

  expect(bot.host.runs).toMatchObject([{ input: { event: 'mention', message: { text: '@Help Bot hi' } } }]);
});

it("with botUserId takes another app's mention for a message", async () => {
  const bot = await startBot(gchat, { adapter: { botUserId: 'users/1' } });
  await bot.say({ mention: true });

  expect(bot.host.runs).toMatchObject([{ input: { event: 'message' } }]);
});
