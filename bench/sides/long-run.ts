import { randomUUID } from 'node:crypto';
import { Engine } from 'chatlane/engine';
import { createSqliteStore } from 'chatlane/sqlite';
import { agentThat, defaultChannel, directMessage, trivialAdapter } from '../support/bots.js';
import { checkCount, heapMegabytes, ratePerSecond } from '../support/measure.js';
import { telegramAdapter, webhookRequest } from '../support/telegram.js';

let engine: Engine;
let send: (id: number) => Promise<unknown>;
let [sent, executed] = [0, 0];

async function start(path: string, channel: ReturnType<typeof defaultChannel>) {
  const agents = [agentThat(() => executed++)];
  engine = new Engine({ store: createSqliteStore({ path }), agents, channels: [channel] });
  await engine.start();
}

export function startOnTelegram(path: string) {
  const channel = defaultChannel(telegramAdapter());
  send = (id) => channel.in!({ request: webhookRequest(id), subpath: 'telegram' });
  return start(path, channel);
}

export function startOnTrivialAdapter(path: string, chats: number) {
  const adapter = trivialAdapter();
  send = (id) => adapter.receive(directMessage(randomUUID(), id % chats));
  return start(path, defaultChannel(adapter));
}

/** Returns how many messages a second were stored and executed. */
export async function take(count: number) {
  const rate = await ratePerSecond(count, () => send(sent++), engine.idle.bind(engine));
  checkCount(executed, sent);
  return rate;
}

export const heap = heapMegabytes;
export const stop = () => engine.stop();
