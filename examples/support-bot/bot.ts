import { createTelegramAdapter } from '@chat-adapter/telegram';
import { ConsoleLogger } from 'chat';
import { type Bot, type BotAgent, type BotOptions, createBot } from 'chatlane/bot';
import type { BotSettings } from './settings.js';

/** Puts an agent on Telegram, with the console beside it. */
export function createSupportBot(
  agent: BotAgent,
  settings: BotSettings,
  options: Pick<BotOptions, 'store' | 'onError' | 'maxAttempts'> = {},
): Bot {
  const secretToken = settings.TELEGRAM_WEBHOOK_SECRET_TOKEN;
  const telegram = createTelegramAdapter({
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

  const bot: Bot = createBot({
    ...options,
    adapters: [telegram],
    allowMessage: ({ message }) => settings.ALLOWED_USERS.includes(message.author.userId),
    agent,
    http: { port: settings.PORT, ownerToken: settings.OWNER_TOKEN },
    channel: {
      // A polling bot has no secret with which to tell Telegram's webhooks from others.
      webhooks: secretToken ? ['telegram'] : [],
      approvalUrl: ({ approvalId }) => `${settings.PUBLIC_URL ?? bot.url}/approvals/${approvalId}`,
      connect() {
        // The adapter would only warn, and poll on with a wrong token.
        if (!telegram.botUserId) throw new Error('Telegram cannot be reached, or it refused TELEGRAM_BOT_TOKEN.');
      },
    },
  });
  return bot;
}
