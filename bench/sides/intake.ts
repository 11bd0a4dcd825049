import { createChat, defaultChannel, directMessage, noOpHost, trivialAdapter } from '../support/bots.js';
import { checkCount, ratePerSecond } from '../support/measure.js';

const COUNT = 100_000;

function handOverAll(adapter: ReturnType<typeof trivialAdapter>) {
  const messages = Array.from({ length: COUNT }, (_, index) => directMessage(index, index % 1000));
  gc!();
  return ratePerSecond(COUNT, (index) => adapter.receive(messages[index]!));
}

export async function chatlane(addedSteps = 0) {
  const [adapter, host] = [trivialAdapter(), noOpHost()];
  const channel = defaultChannel(adapter);
  for (let added = 0; added < addedSteps; added++) {
    channel.intake.use(async (_ctx, next) => {
      await next();
    });
  }
  await channel.start(host);
  const rate = await handOverAll(adapter);
  await channel.stop();
  checkCount(host.count, COUNT);
  return rate;
}

export async function chatSdk() {
  const adapter = trivialAdapter();
  const chat = createChat(adapter);
  let count = 0;
  chat.onDirectMessage(async () => {
    count++;
  });
  await chat.initialize();
  const rate = await handOverAll(adapter);
  await chat.shutdown();
  checkCount(count, COUNT);
  return rate;
}
