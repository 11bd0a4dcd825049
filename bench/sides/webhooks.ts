import { startApi } from '../support/api.js';
import { createChat, defaultChannel, noOpHost } from '../support/bots.js';
import { checkCount, ratePerSecond } from '../support/measure.js';
import { PLATFORMS, type PlatformName, webhookRequest } from '../support/platforms.js';

// Four for each chat. With many, Telegram's bare adapter would be slowed by its own cache.
const COUNT = 4000;
const api = await startApi();

export async function chatlane(name: PlatformName) {
  const [channel, host] = [defaultChannel(PLATFORMS[name].adapter(api.url)), noOpHost()];
  await channel.start(host);
  const rate = await ratePerSecond(COUNT, (id) => channel.in!({ request: webhookRequest(name, id), subpath: name }));
  await channel.stop();
  checkCount(host.count, COUNT);
  return rate;
}

export async function bareAdapter(name: PlatformName) {
  const adapter = PLATFORMS[name].adapter(api.url);
  const chat = createChat(adapter);
  let count = 0;
  let reading: Promise<unknown> | undefined;
  // Slack hands over a function that reads the message, as the Chat would have it do.
  async function take(_adapter: unknown, _threadId: string, message: unknown) {
    if (typeof message === 'function') await (reading = message());
    count++;
  }
  Object.assign(chat, { processMessage: take, handleIncomingMessage: take });
  await chat.initialize();
  const rate = await ratePerSecond(
    COUNT,
    (id) => adapter.handleWebhook(webhookRequest(name, id)).then(() => reading),
    () => new Promise(setImmediate),
  );
  await chat.shutdown();
  checkCount(count, COUNT);
  return rate;
}
