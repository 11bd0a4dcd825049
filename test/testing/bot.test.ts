import { chat } from 'chatlane';
import { defineAgent } from 'chatlane/engine';
import { createTestBot } from 'chatlane/testing';
import { expect, it } from 'vitest';

const echo = defineAgent({
  name: 'echo',
  channels: [chat.on()],
  run: ({ input, context }) => context.channels.findOneOrFail('chat').emit({ body: input.message.text }),
});

it('answers once the store is back', async () => {
  const bot = createTestBot({ agents: [echo] });
  bot.failStore(2);
  const answer = bot.send('hi');
  await bot.clock.advance(3000);

  expect((await answer).status).toBe(200);
  expect(await bot.replies()).toEqual(['hi']);
});

it('asks for a redelivery while the store stays down, and collects the report', async () => {
  const bot = createTestBot({ agents: [echo] });
  bot.failStore(Infinity);
  const answer = bot.send('hi');
  await bot.clock.advance(3000);

  expect((await answer).status).toBe(503);
  expect(await bot.replies()).toEqual([]);
  expect(bot.errors).toMatchObject([{ code: 'chat_intake_failed' }]);
});

it('takes channel options, and steps until the first message', async () => {
  const bot = createTestBot({ agents: [echo], channel: { allowMessage: ({ message }) => message.text !== 'spam' } });
  bot.channel.outbound.after('render', (ctx, next) => {
    ctx.text += '!';
    return next();
  });
  await bot.send('spam');
  await bot.send('hi');

  expect(await bot.replies()).toEqual(['hi!']);
});
