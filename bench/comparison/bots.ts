import type { RequestListener } from 'node:http';
import { createMemoryState } from '@chat-adapter/state-memory';
import { getRequestListener } from '@hono/node-server';
import { App, HTTPReceiver } from '@slack/bolt';
import { Chat } from 'chat';
import { chatChannel, createChatIngressAdapter } from 'chatlane';
import { createMemoryStore, defineAgent, Engine } from 'chatlane/engine';
import { Bot, webhookCallback } from 'grammy';
import { BOT_NAME, type Platform, SECRET, TOKEN } from '../../test/platforms/support/platform.js';
import type { StandIn } from '../../test/platforms/support/stand-in.js';

/** The same bot for every library: it stores a message, thinks, and replies. */
export interface Job {
  platform: Platform;
  api: StandIn;
  /** Throws while the store is down. */
  store(): void;
  think(text: string): Promise<string>;
  /** Notes that a send failed in a way that the bot's code could see. */
  sendFailed(error: unknown): never;
}

export type StartBot = (job: Job) => Promise<{ listener: RequestListener; stop?(): Promise<void> }>;

const createChat = (adapter: { name: string }) =>
  new Chat({
    userName: BOT_NAME,
    adapters: { [adapter.name]: adapter as never },
    state: createMemoryState() as never,
    logger: 'silent',
  });

function listenerOf(answer: (request: Request) => Promise<Response>): RequestListener {
  const handle = getRequestListener(answer, { overrideGlobalObjects: false });
  return (request, response) => void handle(request, response);
}

export const chatlane: StartBot = async ({ platform, api, store, think, sendFailed }) => {
  const ingress = createChatIngressAdapter(platform.createAdapter(api));
  const channel = chatChannel({
    chat: createChat(ingress),
    adapters: [ingress],
    webhooks: [platform.name],
    allowMessage: () => true,
    onError() {},
  });
  const agent = defineAgent({
    name: 'agent',
    channels: [channel.on()],
    async run({ input, context }) {
      const body = await think(input.message.text);
      await context.channels.findOneOrFail('chat').emit({ body }).catch(sendFailed);
    },
  });
  const runs = createMemoryStore();
  const { add } = runs;
  runs.add = (run) =>
    Promise.resolve()
      .then(store)
      .then(() => add(run));
  const engine = new Engine({ store: runs, agents: [agent], channels: [channel], onError() {} });
  await engine.start();
  return {
    listener: listenerOf((request) => channel.in!({ request, subpath: platform.name })),
    stop: () => engine.stop(),
  };
};

export const chatSdk: StartBot = async ({ platform, api, store, think, sendFailed }) => {
  const chat = createChat(platform.createAdapter(api));
  chat.onDirectMessage(async (thread, { text }) => {
    store();
    await thread.post(await think(text)).catch(sendFailed);
  });
  await chat.initialize();
  return { listener: listenerOf((request) => chat.webhooks[platform.name]!(request)), stop: () => chat.shutdown() };
};

export const grammy: StartBot = async ({ api, store, think, sendFailed }) => {
  const bot = new Bot(TOKEN, { client: { apiRoot: api.url } });
  bot.on('message:text', async (ctx) => {
    store();
    await ctx.reply(await think(ctx.message.text)).catch(sendFailed);
  });
  await bot.init();
  const handle = webhookCallback(bot, 'http', { secretToken: SECRET });
  // grammY leaves an error to the web framework, and a framework answers 500.
  return { listener: (request, response) => void handle(request, response).catch(() => response.writeHead(500).end()) };
};

export const bolt: StartBot = async ({ api, store, think, sendFailed }) => {
  const logger = new Proxy({}, { get: () => () => {} }) as never;
  const receiver = new HTTPReceiver({ signingSecret: SECRET, endpoints: '/', logger });
  const app = new App({ token: TOKEN, receiver, logger, clientOptions: { slackApiUrl: `${api.url}/api/` } });
  app.message(async ({ message, say }) => {
    store();
    await say(await think((message as { text: string }).text)).catch(sendFailed);
  });
  return { listener: receiver.requestListener };
};
