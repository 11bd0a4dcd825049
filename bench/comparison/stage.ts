import { setTimeout } from 'node:timers/promises';
import type { Platform } from '../../test/platforms/support/platform.js';
import { startStandIn } from '../../test/platforms/support/stand-in.js';
import { listen } from '../support/listen.js';
import type { StartBot } from './bots.js';

/** Long enough for every library's first retry. */
const SETTLE_MS = 4000;

/** One bot behind a webhook, and its platform. */
export async function createStage(platform: Platform, startBot: StartBot) {
  const api = await startStandIn(platform, () => {});
  const bot = { storeIsDown: false, think: async (text: string) => text, sawError: false };
  const { listener, stop } = await startBot({
    platform,
    api,
    store() {
      if (bot.storeIsDown) throw new Error('The store is down.');
    },
    think: (text) => bot.think(text),
    sendFailed(error) {
      bot.sawError = true;
      throw error;
    },
  });
  const server = await listen(listener);

  async function deliver(id: number, attempt = 0) {
    const body = JSON.stringify(platform.event({ id, text: `${id}`, chat: 'direct', from: 'person' }, api));
    const headers = { 'content-type': 'application/json', ...platform.sign(body, { forged: false, attempt }) };
    return (await fetch(server.url, { method: 'POST', body, headers })).status;
  }

  return {
    platform,
    api,
    bot,
    deliver,
    /** Delivers a message, and once more if the answer asks for that. Returns the answers. */
    async deliverWithRetry(id: number, afterFirst = () => {}) {
      const first = await deliver(id);
      await setTimeout(200);
      afterFirst();
      return first === 200 ? [first] : [first, await deliver(id, 1)];
    },
    replies: () => setTimeout(SETTLE_MS).then(() => api.posts.map(({ text }) => text)),
    async close() {
      server.close();
      await stop?.();
      await api.close();
    },
  };
}

export type Stage = Awaited<ReturnType<typeof createStage>>;
