import type { SlackAdapter } from '@chat-adapter/slack';
import { expect, it, onTestFinished } from 'vitest';
import { startBot } from './support/bot.js';
import { slack } from './support/slack.js';
import { startSocketStandIn } from './support/slack-socket.js';
import { until } from './support/waiting.js';

async function start() {
  const socket = await startSocketStandIn();
  const bot = await startBot(slack, { api: socket.api, adapter: { appToken: 'xapp-token' } });
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const listen = (webhookUrl?: string) =>
    (bot.adapter as SlackAdapter).startSocketModeListener({ waitUntil() {} }, 60_000, stop.signal, webhookUrl);
  return { socket, bot, listen };
}

it('refuses a listener that would acknowledge an event and then forward it', async () => {
  const { socket, listen } = await start();

  await expect(listen(`${socket.api.url}/forwarded`)).rejects.toThrow(/before it is stored.*Leave out webhookUrl/);
  expect(socket.connections.size).toBe(0);
});

it('takes messages from a listener with no webhookUrl', async () => {
  const { socket, bot, listen } = await start();
  await listen();
  await until(() => socket.connections.size > 0);
  socket.send('first', bot.event('hello'));
  await until(() => socket.acks.length > 0);

  expect(bot.texts()).toEqual(['hello']);
});
