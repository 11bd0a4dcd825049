import type { RequestListener } from 'node:http';
import { join } from 'node:path';
import { createMemoryState } from '@chat-adapter/state-memory';
import { getRequestListener } from '@hono/node-server';
import { App, HTTPReceiver } from '@slack/bolt';
import { Chat } from 'chat';
import { createBot } from 'chatlane/bot';
import { createSqliteStore } from 'chatlane/sqlite';
import { Bot, webhookCallback } from 'grammy';
import { BOT_NAME, type Platform, SECRET, TOKEN } from '../../test/platforms/support/platform.js';
import { slack } from '../../test/platforms/support/slack.js';
import type { StandIn } from '../../test/platforms/support/stand-in.js';
import { telegram } from '../../test/platforms/support/telegram.js';
import { eve } from './eve.js';

type Answer = string | AsyncIterable<string>;

/** The same bot for every library: it stores a message, thinks, and replies. */
export interface Job {
  /** Throws while the store is down. */
  store(): void;
  think(text: string): Promise<Answer>;
  /** Notes that a send failed in a way that the bot's code could see. */
  sendFailed(error: unknown): never;
}

/** What outlasts a bot's process. */
export interface Place {
  apiUrl: string;
  directory: string;
}

export type StartBot = (
  setUp: Job & Place & { platform: Platform },
) => Promise<{ listener: RequestListener; stop?(): Promise<void> }>;

export const webhookPath = ({ name }: Platform) => `/channels/chat/${name}`;

const adapterFor = (platform: Platform, url: string) => platform.createAdapter({ url } as StandIn);

function listenerOf(answer: (request: Request) => Response | Promise<Response>): RequestListener {
  const handle = getRequestListener(answer, { overrideGlobalObjects: false });
  return (request, response) => void handle(request, response);
}

const chatlane: StartBot = async ({ platform, apiUrl, directory, store, think, sendFailed }) => {
  // The default store, in a place of its own and with a switch to make it fail.
  const sqlite = createSqliteStore({ path: join(directory, 'chatlane.sqlite') });
  const add = sqlite.add.bind(sqlite);
  sqlite.add = async (...run) => {
    store();
    return add(...run);
  };
  const bot = createBot({
    adapters: [adapterFor(platform, apiUrl)],
    allowMessage: () => true,
    agent: async ({ input, context }) => context.reply(await think(input.message.text)).catch(sendFailed),
    store: sqlite,
    onError() {},
  });
  await bot.start();
  return { listener: listenerOf((request) => bot.fetch(request)), stop: () => bot.stop() };
};

const chatSdk: StartBot = async ({ platform, apiUrl, store, think, sendFailed }) => {
  const chat = new Chat({
    userName: BOT_NAME,
    adapters: { [platform.name]: adapterFor(platform, apiUrl) as never },
    state: createMemoryState() as never,
    logger: 'silent',
  });
  chat.onDirectMessage(async (thread, { text }) => {
    store();
    await thread.post(await think(text)).catch(sendFailed);
  });
  await chat.initialize();
  return { listener: listenerOf((request) => chat.webhooks[platform.name]!(request)), stop: () => chat.shutdown() };
};

const grammy: StartBot = async ({ apiUrl, store, think, sendFailed }) => {
  const bot = new Bot(TOKEN, { client: { apiRoot: apiUrl } });
  bot.on('message:text', async (ctx) => {
    store();
    const answer = await think(ctx.message.text);
    if (typeof answer === 'string') return ctx.reply(answer).catch(sendFailed);
    let text = '';
    for await (const chunk of answer) {
      text += chunk;
      await ctx.replyWithDraft(text);
    }
    return ctx.reply(text);
  });
  await bot.init();
  const handle = webhookCallback(bot, 'http', { secretToken: SECRET });
  // grammY leaves an error to the web framework, and a framework answers 500.
  return { listener: (request, response) => void handle(request, response).catch(() => response.writeHead(500).end()) };
};

const bolt: StartBot = async ({ platform, apiUrl, store, think, sendFailed }) => {
  const logger = new Proxy({}, { get: () => () => {} }) as never;
  const receiver = new HTTPReceiver({ signingSecret: SECRET, endpoints: webhookPath(platform), logger });
  const app = new App({ token: TOKEN, receiver, logger, clientOptions: { slackApiUrl: `${apiUrl}/api/` } });
  app.message(async ({ message, say, sayStream }) => {
    store();
    const answer = await think((message as { text: string }).text);
    if (typeof answer === 'string') {
      await say(answer).catch(sendFailed);
      return;
    }
    const stream = sayStream();
    for await (const chunk of answer) await stream.append({ markdown_text: chunk });
    await stream.stop();
  });
  return { listener: receiver.requestListener };
};

export const bots = {
  'Telegram, chatlane': { platform: telegram, start: chatlane },
  'Telegram, eve': { platform: telegram, start: eve() },
  'Telegram, eve unstreamed': { platform: telegram, start: eve({ streaming: false, turnPolicy: 'queue' }) },
  'Telegram, Chat SDK': { platform: telegram, start: chatSdk },
  'Telegram, grammY': { platform: telegram, start: grammy },
  'Slack, chatlane': { platform: slack, start: chatlane },
  'Slack, Chat SDK': { platform: slack, start: chatSdk },
  'Slack, Bolt': { platform: slack, start: bolt },
};

export type BotName = keyof typeof bots;

export const isEve = (name: BotName) => name.startsWith('Telegram, eve');
