import { createMemoryState } from '@chat-adapter/state-memory';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { Chat, ConsoleLogger } from 'chat';
import { chatChannel, createChatIngressAdapter } from 'chatlane';
import { type App, type AppOptions, createApp } from 'chatlane/app';
import type { Agent } from 'chatlane/engine';
import { chatModule } from 'chatlane/module';
import type { BotSettings } from './settings.js';

/** Puts an agent on Telegram, with the owner's page beside it. */
export function createBot(agent: Agent, settings: BotSettings, { store, onError }: Partial<AppOptions> = {}) {
  const secretToken = settings.TELEGRAM_WEBHOOK_SECRET_TOKEN;
  const adapter = createTelegramAdapter({
    botToken: settings.TELEGRAM_BOT_TOKEN,
    apiUrl: settings.TELEGRAM_API_BASE_URL,
    mode: secretToken ? 'webhook' : 'polling',
    secretToken,
    // Trying this bot must not unhook one that is deployed with the same token.
    longPolling: { deleteWebhook: false },
    // No list of the adapter's own: allowMessage decides.
    allowedUserIds: [],
    logger: new ConsoleLogger('warn'),
  });
  const telegram = createChatIngressAdapter(adapter);
  // The state package brings its own copy of `chat`, whose types TypeScript tells apart from ours.
  const state = createMemoryState() as never;

  const channel = chatChannel({
    chat: new Chat({ userName: 'support', adapters: { telegram }, state, logger: 'warn' }),
    adapters: [telegram],
    webhooks: secretToken ? ['telegram'] : [],
    allowMessage: ({ message }) => settings.ALLOWED_USERS.includes(message.author.userId),
    approvalUrl: ({ approvalId }) => `${settings.PUBLIC_URL ?? app.url}/approvals/${approvalId}`,
    connect() {
      // The adapter would only warn, and poll on with a wrong token.
      if (!adapter.botUserId) throw new Error('Telegram cannot be reached, or it refused TELEGRAM_BOT_TOKEN.');
    },
    onError,
  });

  const app: App = createApp({
    agents: [agent],
    modules: [chatModule({ channel })],
    // Whoever gets past allowMessage is remembered.
    conversations: { authorize: () => true },
    http: { port: settings.PORT, ownerToken: settings.OWNER_TOKEN },
    store,
    onError,
  });
  return { app, channel };
}
