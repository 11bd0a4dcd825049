import { createTeamsAdapter } from '@chat-adapter/teams';
import { onTestFinished, vi } from 'vitest';
import { BOT_NAME, hmac, logger, type Platform, TOKEN } from './platform.js';
import type { Reply } from './stand-in.js';

const ACCOUNTS = {
  person: { id: '29:ada', name: 'Ada', aadObjectId: 'aad-ada' },
  self: { id: '28:app', name: BOT_NAME, aadObjectId: 'aad-app' },
  'other bot': { id: '28:other', name: 'otherbot', aadObjectId: 'aad-other' },
};
const CHATS = {
  direct: { id: 'a:1ada', conversationType: 'personal' },
  group: { id: '19:team@thread.tacv2;messageid=1', conversationType: 'channel' },
};

const encode = (text: string) => Buffer.from(text).toString('base64url');
const refusal = (status: number, code: string) =>
  ({ status, json: { error: { code, message: code } } }) satisfies Reply;

/**
 * Microsoft's token and key endpoints cannot be moved, so `token` and `webhookVerifier` stand in for them.
 * Every sender has an `aadObjectId`: it is then looked up at the activity's `serviceUrl`, never in Graph.
 */
export const teams: Platform = {
  name: 'teams',
  maxChars: 4096,
  lacks: ['downloads'],
  threadId: ({ url }) => `teams:${encode(CHATS.direct.id)}:${encode(url)}`,
  createAdapter({ url }, config) {
    // Microsoft's library warns that it does not verify requests itself.
    const muted = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => muted.mockRestore());
    return createTeamsAdapter({
      appId: 'app',
      userName: BOT_NAME,
      logger,
      ...config,
      apiUrl: url,
      token: () => `${encode('{"alg":"none"}')}.${encode('{}')}.${TOKEN}`,
      webhookVerifier: (request, body) => request.headers.get('authorization') === hmac(body),
    });
  },

  event: ({ id, text, mention, chat, from, file, raw }, { url }) => ({
    type: 'message',
    id: String(id),
    timestamp: '2023-11-14T22:13:20.000Z',
    channelId: 'msteams',
    serviceUrl: url,
    from: ACCOUNTS[from],
    recipient: ACCOUNTS.self,
    conversation: CHATS[chat],
    textFormat: 'plain',
    text: mention ? `<at>${BOT_NAME}</at> ${text}` : text,
    entities: mention ? [{ type: 'mention', text: `<at>${BOT_NAME}</at>`, mentioned: ACCOUNTS.self }] : [],
    attachments: file ? [{ contentType: file.mimeType, name: file.name, contentUrl: url }] : [],
    ...raw,
  }),
  sign: (body, { forged }) => ({ authorization: hmac(body, forged) }),

  readPost: ({ method, path, body }) =>
    method === 'POST' && path.endsWith('/activities') ? { chat: body.conversation.id, text: body.text } : undefined,
  answer: ({ method }, { calls }) =>
    method === 'GET' ? { json: ACCOUNTS.person } : { status: 201, json: { id: String(900_000 + calls.length) } },
  rateLimited: (seconds) => ({ ...refusal(429, 'Throttled'), headers: { 'retry-after': String(seconds) } }),
  forbidden: refusal(403, 'ConversationBlockedByUser'),
  unauthorized: refusal(401, 'BotNotRegistered'),
};
