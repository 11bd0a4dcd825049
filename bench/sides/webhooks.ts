import { createChat, defaultChannel, noOpHost } from '../support/bots.js';
import { checkCount, ratePerSecond } from '../support/measure.js';
import { telegramAdapter, webhookRequest } from '../support/telegram.js';

// Ten for each group. With more, the bare adapter would be slowed by its own cache.
const COUNT = 10_000;

export async function chatlane() {
  const [channel, host] = [defaultChannel(telegramAdapter()), noOpHost()];
  await channel.start(host);
  const rate = await ratePerSecond(COUNT, (id) => channel.in!({ request: webhookRequest(id), subpath: 'telegram' }));
  await channel.stop();
  checkCount(host.count, COUNT);
  return rate;
}

export async function bareAdapter() {
  const adapter = telegramAdapter();
  const chat = createChat(adapter);
  let count = 0;
  chat.processMessage = async () => {
    count++;
  };
  await chat.initialize();
  const rate = await ratePerSecond(COUNT, (id) => adapter.handleWebhook(webhookRequest(id)));
  await chat.shutdown();
  checkCount(count, COUNT);
  return rate;
}
