import { createMemoryState } from '@chat-adapter/state-memory';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { ConsoleLogger } from 'chat';
import { chatSdkChannel } from 'eve/channels/chat-sdk';

const apiUrl = process.env.TELEGRAM_URL;
if (!apiUrl) throw new Error('Set TELEGRAM_URL to a stand-in. Without it, the adapter would call Telegram itself.');

export const { bot, channel, send } = chatSdkChannel({
  userName: 'helpbot',
  // The adapter reads its token and its webhook's secret from the environment.
  adapters: { telegram: createTelegramAdapter({ apiUrl, mode: 'webhook', logger: new ConsoleLogger('silent') }) },
  state: createMemoryState() as never,
  logger: 'silent',
  // As eve's manual advises. The Chat SDK's default drops a message that comes while another is handled.
  concurrency: 'concurrent',
  streaming: process.env.STREAMING !== 'false',
  ...(process.env.TURN_POLICY === 'queue' && { turnPolicy: 'queue' }),
  routes: { telegram: '/channels/chat/telegram' },
});

bot.onDirectMessage(async (thread, message) => {
  await send(message.text, { thread, idempotencyKey: message.id });
});

export default channel;
