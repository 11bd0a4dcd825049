import { expect, it } from 'vitest';
import { startBot } from './support/bot.js';
import { failureOf, withStoreDown } from './support/waiting.js';
import { refusal, VERIFY_TOKEN, whatsapp } from './support/whatsapp.js';

it.each([
  [['whatsapp'], VERIFY_TOKEN, 200, '42'],
  [['whatsapp'], 'wrong', 403, 'Forbidden'],
  [[], VERIFY_TOKEN, 405, 'Method not allowed'],
])('with challenges %j answers the verify token %s with %i', async (challenges, token, status, body) => {
  const bot = await startBot(whatsapp, { channel: { challenges } });
  const request = new Request(`${bot.api.url}?hub.mode=subscribe&hub.challenge=42&hub.verify_token=${token}`);
  const answer = await bot.channel.in!({ request, subpath: 'whatsapp' });

  expect([answer.status, await answer.text()]).toEqual([status, body]);
});

it('stores every message of a batch, in order', async () => {
  const bot = await startBot(whatsapp);
  const entry = ['one', 'two', 'three'].flatMap((text) => (bot.event(text) as { entry: object[] }).entry);

  expect(await withStoreDown(bot, () => bot.deliver({ entry }))).toBe(503);
  expect(await bot.deliver({ entry })).toBe(200);
  expect(bot.texts()).toEqual(['one', 'two', 'three']);
});

it("gives a step a video's caption, and no made-up text", async () => {
  const bot = await startBot(whatsapp, { setUp: ({ intake }) => intake.remove('checkText') });
  await bot.say({ raw: { type: 'video', video: { id: '1', caption: 'what is this?' } } });
  await bot.say({ raw: { type: 'image', image: { id: '2' } } });

  expect(bot.texts()).toEqual(['what is this?', '']);
});

it('takes a location as a text with its coordinates', async () => {
  const bot = await startBot(whatsapp);
  const location = { latitude: 52.52, longitude: -13.4 };
  await bot.say({ raw: { type: 'location', location } });
  await bot.say({ raw: { type: 'location', location: { ...location, name: 'Cafe', address: 'Main St 1' } } });

  expect(bot.texts()).toEqual(['[Location: 52.52, -13.4]', '[Location: Cafe - Main St 1 - 52.52, -13.4]']);
});

it.each([
  [131047, /has to write first/, false],
  [131026, /rejected it \(131026\)/, false],
  [131056, /rate limit/, true],
  [131016, /may have been delivered/, true],
])('explains the code %i', async (code, message, retryable) => {
  const bot = await startBot(whatsapp);
  bot.api.failPosts(refusal(400, code, 'Refused'));

  expect(await failureOf(bot.send('hi'))).toMatchObject({ message: expect.stringMatching(message), retryable });
});
