import { chat } from 'chatlane';
import { defineAgent } from 'chatlane/engine';
import { createTestBot } from 'chatlane/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { gate } from '../support/channel.js';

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

it("rejects with the agent's error when only a retry is left, and nobody moves the clock", async () => {
  const error = new Error('Out of ink.');
  const bot = createTestBot({ agents: [{ ...echo, run: () => Promise.reject(error) }] });
  await bot.send('first');
  await bot.send('behind it');
  await expect(bot.replies()).rejects.toBe(error);

  await bot.clock.advance(60_000);
  expect(await bot.replies()).toEqual([]);
});

it('keeps waiting while the clock is being moved, or another run is at work', async () => {
  const slow = gate();
  const run = ({ input, context }) =>
    input.message.text === 'slow' ? slow.opened.then(() => context.reply('done')) : Promise.reject(new Error('No.'));
  const bot = createTestBot({ agents: [{ ...echo, run }] });
  await bot.send('broken');
  await bot.send({ text: 'slow', threadId: 'test:direct-2' });
  // The kit counts real time, so here the timers themselves are the injected clock.
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const replies = bot.replies();

  await vi.advanceTimersByTimeAsync(5000);
  slow.open();
  for (let moves = 0; moves < 5; moves++) {
    await bot.clock.advance(1);
    await vi.advanceTimersByTimeAsync(900);
  }
  await bot.clock.advance(60_000);
  expect(await replies).toEqual(['done']);
});
