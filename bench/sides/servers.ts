import { createApp } from 'chatlane/app';
import { createSqliteStore } from 'chatlane/sqlite';
import { Bot, webhookCallback } from 'grammy';
import { startApi } from '../support/api.js';
import { agentThat, defaultChannel } from '../support/bots.js';
import { listen } from '../support/listen.js';
import { hold } from '../support/measure.js';
import { openPlainTable } from '../support/plain-table.js';
import { PLATFORMS, SECRET } from '../support/platforms.js';

const { url: apiUrl } = await startApi();
let handled = 0;
let close: () => unknown;

/** Each server returns its webhook's URL. With `storeOnly`, the runs are executed after the timing instead of during it. */
export async function chatlane(path: string, storeOnly = false) {
  const timing = hold();
  if (!storeOnly) timing.release();
  const app = createApp({
    store: createSqliteStore({ path }),
    agents: [agentThat(() => timing.released.then(() => handled++))],
    channels: [defaultChannel(PLATFORMS.telegram.adapter(apiUrl))],
    http: { port: 0, rateLimit: { points: 1_000_000, duration: 1 } },
  });
  await app.start();
  close = async () => {
    timing.release();
    await app.engine.idle();
    await app.stop();
  };
  return `${app.url}/channels/chat/telegram`;
}

export async function grammy(path?: string) {
  const table = path === undefined ? undefined : openPlainTable(path);
  const bot = new Bot('token', { client: { apiRoot: apiUrl } });
  bot.on('message', ({ update }) => (handled += table?.add(`${update.update_id}`, update) ?? 1));
  await bot.init();
  const handle = webhookCallback(bot, 'http', { secretToken: SECRET });
  const server = await listen((request, response) => void handle(request, response));
  close = () => [server.close(), table?.close()];
  return server.url;
}

/** Returns how many messages reached the agent or the handler. */
export async function stop() {
  await close();
  const count = handled;
  handled = 0;
  return count;
}
