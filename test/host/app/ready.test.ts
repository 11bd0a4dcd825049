import { createBot } from 'chatlane/bot';
import { createMemoryStore, type Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createTestAdapter, createTestClock } from 'chatlane/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { gate } from '../../support/channel.js';
import { beforeStatements, failStatements } from '../support/driver.js';
import { describePostgres } from '../support/stores.js';

const WRITE = /^INSERT INTO keyed_values/;

describe.each([undefined, { port: 0 }])('with http: %j', (http) => {
  function botOn(store: Store) {
    const clock = createTestClock();
    const bot = createBot({
      adapters: [createTestAdapter()],
      allowMessage: () => true,
      agent() {},
      store,
      clock,
      http,
    });
    onTestFinished(() => bot.stop());
    return { bot, clock, probe: async () => (await bot.fetch(new Request('http://localhost/ready'))).status };
  }

  it('is ready while it runs and its store takes a write', async () => {
    const { bot, probe } = botOn(createMemoryStore());
    expect(await probe()).toBe(503);
    await bot.start();
    expect(await probe()).toBe(200);

    failStatements(WRITE, { times: 1 });
    expect([await probe(), await probe()]).toEqual([503, 200]);
  });

  describePostgres('Postgres', (newSchema) => {
    it('is not ready while a write hangs', async () => {
      const { bot, clock, probe } = botOn(createPostgresStore(newSchema()));
      await bot.start();
      const [writing, thawed] = [gate(), gate()];
      beforeStatements(WRITE, () => (writing.open(), thawed.opened));
      const frozen = probe();
      await writing.opened;
      await clock.advance(2000);
      expect(await frozen).toBe(503);

      thawed.open();
      expect(await probe()).toBe(200);
    });
  });
});
