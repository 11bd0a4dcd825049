import { createBot } from 'chatlane/bot';
import { createMemoryStore } from 'chatlane/engine';
import { createTestAdapter, createTestClock } from 'chatlane/testing';
import { expect, it, onTestFinished, vi } from 'vitest';

it.each([undefined, { port: 0 }])('is ready while it runs and its store takes a write (http: %j)', async (http) => {
  const [store, clock] = [createMemoryStore(), createTestClock()];
  const bot = createBot({ adapters: [createTestAdapter()], allowMessage: () => true, agent() {}, store, clock, http });
  const probe = async () => (await bot.fetch(new Request('http://localhost/ready'))).status;
  expect(await probe()).toBe(503);
  await bot.start();
  onTestFinished(() => bot.stop());
  expect(await probe()).toBe(200);

  vi.spyOn(store, 'setValue')
    .mockRejectedValueOnce(new Error('Full.'))
    .mockReturnValueOnce(new Promise(() => {}));
  expect(await probe()).toBe(503);
  const frozen = probe();
  await clock.advance(2000);
  expect([await frozen, await probe()]).toEqual([503, 200]);
});
