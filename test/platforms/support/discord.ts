import { createDiscordAdapter } from '@chat-adapter/discord';
import { BOT_NAME, logger, type Platform, TOKEN } from './platform.js';

const AUTHORS = {
  person: { id: '7', username: 'ada' },
  self: { id: '99', username: BOT_NAME, bot: true },
  'other bot': { id: '98', username: 'otherbot', bot: true },
};
const CHATS = {
  direct: { channel_id: '70', channel_type: 1 },
  group: { guild_id: '1', channel_id: '10', channel_type: 0 },
};

/**
 * Messages come as the gateway listener forwards them. The gateway itself, uploads and interaction replies
 * ignore `apiUrl`, so no test may start them; and the adapter downloads nothing from loopback.
 */
export const discord: Platform = {
  name: 'discord',
  maxChars: 2000,
  lacks: ['downloads'],
  threadId: () => 'discord:@me:70',
  createAdapter: ({ url }, config) =>
    createDiscordAdapter({
      botToken: TOKEN,
      applicationId: '99',
      publicKey: '0'.repeat(64),
      userName: BOT_NAME,
      logger,
      ...config,
      apiUrl: url,
    }),

  event: ({ id, text, mention, chat, from, file, raw }, { url }) => ({
    type: 'GATEWAY_MESSAGE_CREATE',
    timestamp: 1_700_000_000_000,
    data: {
      id: String(id),
      type: 0,
      content: mention ? `<@99> ${text}` : text,
      author: AUTHORS[from],
      timestamp: '2023-11-14T22:13:20.000Z',
      mentions: mention ? [AUTHORS.self] : [],
      attachments: file
        ? [{ id: String(id), filename: file.name, content_type: file.mimeType, size: file.bytes.length, url }]
        : [],
      ...CHATS[chat],
      ...raw,
    },
  }),
  sign: (_body, { forged }) => ({ 'x-discord-gateway-token': forged ? 'another token' : TOKEN }),

  readPost({ method, path, body }) {
    const chat = /^\/channels\/(\d+)\/messages$/.exec(path)?.[1];
    return method === 'POST' && chat ? { chat, text: body.content } : undefined;
  },
  answer({ method, path, body }, { calls }) {
    const [, , channel, , message] = path.split('/');
    if (method === 'GET') return { json: { id: channel, type: 11, parent_id: '10' } };
    if (path.endsWith('/threads')) {
      const repeated = calls.filter((call) => call.path === path).length > 1;
      if (!repeated) return { status: 201, json: { id: message, name: body.name } };
      return { status: 400, json: { code: 160004, message: 'A thread has already been created for this message' } };
    }
    if (body.content.length > 2000) return { status: 400, json: { code: 50035, message: 'Invalid Form Body' } };
    return { json: { id: String(900_000 + calls.length), channel_id: channel, content: body.content } };
  },
  rateLimited: (seconds) => ({
    status: 429,
    headers: { 'retry-after': String(Math.ceil(seconds)) },
    json: { message: 'You are being rate limited.', retry_after: seconds, global: false },
  }),
  forbidden: { status: 403, json: { code: 50007, message: 'Cannot send messages to this user' } },
  unauthorized: { status: 401, json: { code: 0, message: '401: Unauthorized' } },
};
