import { createChatIngressAdapter } from 'chatlane';
import { createBot } from 'chatlane/bot';
import type { Store } from 'chatlane/engine';
import { createTestAdapter, type TestAdapter } from 'chatlane/testing';
import { expect, it, onTestFinished } from 'vitest';
import { DAY, until } from '../host/support/rig.js';
import { describeEachStore } from '../host/support/stores.js';
import { gate } from '../support/channel.js';

const CONCURRENCY = 3;

/** A bot on two platforms. On `slow`, each post after the first waits a day. A rate goes by real time. */
async function start(store: Store, otherRate: { posts: number; perMs: number } | false, ready?: Promise<void>) {
  const [slow, other] = [createTestAdapter({ name: 'slow' }), createTestAdapter({ name: 'other' })];
  const underWay = { slow: 0, other: 0 };
  const most = { ...underWay };
  const bot = createBot({
    adapters: [
      createChatIngressAdapter(slow, { profile: { rate: { posts: 1, perMs: DAY } } }),
      createChatIngressAdapter(other, { profile: { rate: otherRate } }),
    ],
    allowMessage: () => true,
    async agent({ input: { adapter }, context }) {
      most[adapter] = Math.max(most[adapter], ++underWay[adapter]);
      if (adapter === 'other') await ready;
      await context.reply('Done.').finally(() => underWay[adapter]--);
    },
    store,
    concurrency: CONCURRENCY,
    stopTimeoutMs: 1,
    onError() {},
  });
  await bot.start();
  onTestFinished(() => bot.stop());

  async function flood(adapter: TestAdapter, count: number) {
    for (let number = 0; number < count; number++)
      await adapter.receive({ threadId: `${adapter.name}:direct-${number}`, author: { userId: `user-${number}` } });
  }
  await flood(slow, 20);
  await until(() => slow.posts.length === 1 && underWay.slow === CONCURRENCY);
  return { slow, other, flood, underWay, most };
}

describeEachStore((newDatabase) => {
  it.each([
    ['has no rate', false],
    ['has to wait for its own rate too', { posts: 1, perMs: 20 }],
  ] as const)("answers a platform that %s, while a flood waits for another's", async (_, rate) => {
    const ready = gate();
    const { slow, other, flood, underWay, most } = await start(newDatabase()(), rate, ready.opened);
    await flood(other, 12);
    await until(() => underWay.other === CONCURRENCY);
    ready.open();
    await until(() => other.posts.length === 12, 15_000);

    expect(slow.posts).toHaveLength(1);
    expect(most).toEqual({ slow: CONCURRENCY, other: CONCURRENCY });
  });
});
