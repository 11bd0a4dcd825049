import { intakeContext, runStep } from 'chatlane/testing';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { expect, it, vi } from 'vitest';
import { limitSenders } from './limit-senders.js';

function twoMessagesEach() {
  const limiter = new RateLimiterMemory({ points: 2, duration: 3600 });
  const step = limitSenders(limiter);
  const passes = async (id: string, userId = 'ada') =>
    (await runStep(step, intakeContext({ id, author: { userId } }))).calledNext;
  return { limiter, passes };
}

it("skips a sender's third message, and nobody else's", async () => {
  const { passes } = twoMessagesEach();

  expect([await passes('1'), await passes('2'), await passes('3')]).toEqual([true, true, false]);
  expect(await passes('4', 'grace')).toBe(true);
});

it('counts a message once, whether its redelivery comes during the first try or after the limit is reached', async () => {
  const { passes } = twoMessagesEach();

  expect(await Promise.all([passes('1'), passes('1'), passes('2')])).toEqual([true, true, true]);
  expect(await Promise.all([passes('3'), passes('3')])).toEqual([false, false]);
  expect(await passes('1')).toBe(true);
});

it("fails a message while the limiter's store is down, and lets its redelivery in", async () => {
  const { limiter, passes } = twoMessagesEach();
  vi.spyOn(limiter, 'consume').mockRejectedValueOnce(new Error('down'));

  await expect(passes('1')).rejects.toThrow('down');
  expect(await passes('1')).toBe(true);
});
