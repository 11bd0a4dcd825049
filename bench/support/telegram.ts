import { createTelegramAdapter } from '@chat-adapter/telegram';
import { ConsoleLogger } from 'chat';
import { listen } from './listen.js';

export const SECRET = 'secret';
export const HEADERS = { 'content-type': 'application/json', 'x-telegram-bot-api-secret-token': SECRET };

/** Group messages make no call to the Bot API, so this stand-in only has to say who the bot is. */
export const { url: apiUrl } = await listen((_, response) => {
  const result = { id: 99, is_bot: true, first_name: 'Bot', username: 'helpbot' };
  response.setHeader('content-type', 'application/json').end(JSON.stringify({ ok: true, result }));
});

export const telegramAdapter = () =>
  createTelegramAdapter({
    botToken: 'token',
    secretToken: SECRET,
    mode: 'webhook',
    apiUrl,
    logger: new ConsoleLogger('silent'),
  });

/** The webhook body for a mention in one of 1,000 groups. */
export const groupUpdate = (id: number) =>
  JSON.stringify({
    update_id: id,
    message: {
      message_id: id,
      date: 1_700_000_000,
      chat: { id: -1 - (id % 1000), type: 'supergroup', title: 'Team' },
      from: { id: 7, is_bot: false, first_name: 'Ada' },
      text: '@helpbot where is my order? It should have come on Monday.',
      entities: [{ type: 'mention', offset: 0, length: 8 }],
    },
  });

export const webhookRequest = (id: number) =>
  new Request('http://localhost/', { method: 'POST', headers: HEADERS, body: groupUpdate(id) });
