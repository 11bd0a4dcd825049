import { createChat, defaultChannel, directMessage, noOpHost, trivialAdapter } from '../support/bots.js';
import { checkCount, ratePerSecond } from '../support/measure.js';

const COUNT = 100_000;

function handOverAll(adapter: ReturnType<typeof trivialAdapter>, total: number) {
  const messages = Array.from({ length: total }, (_, index) => directMessage(index, index % 1000));
  gc!();
  return ratePerSecond(total, (index) => adapter.receive(messages[index]!));
}

export async function chatlane(addedSteps = 0, total = COUNT) {
  const [adapter, host] = [trivialAdapter(), noOpHost()];
  const channel = defaultChannel(adapter);
  for (let added = 0; added < addedSteps; added++) {
    channel.intake.use(async (_ctx, next) => {
      await next();
    });
  }
  await channel.start(host);
  const rate = await handOverAll(adapter, total);
  await channel.stop();
  checkCount(host.count, total);
  return rate;
}

export async function chatSdk(total = COUNT) {
  const adapter = trivialAdapter();
  const chat = createChat(adapter);
  let count = 0;
  chat.onDirectMessage(async () => {
    count++;
  });
  await chat.initialize();
  const rate = await handOverAll(adapter, total);
  await chat.shutdown();
  checkCount(count, total);
  return rate;
}
