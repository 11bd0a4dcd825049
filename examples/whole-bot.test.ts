import { createTestBot } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { echo } from './default-channel.js';

it('replies once to a message that is redelivered after an outage', async () => {
  const bot = createTestBot({ agents: [echo] });
  bot.failStore(3);
  const first = bot.send({ id: '1', text: 'hi' });
  await bot.clock.advance(3000);
  expect((await first).status).toBe(503);

  expect((await bot.send({ id: '1', text: 'hi' })).status).toBe(200);
  expect(await bot.replies()).toEqual(['hi']);
});
