import { generateKeyPairSync, sign } from 'node:crypto';
import { createGoogleChatAdapter } from '@chat-adapter/gchat';
import { BOT_NAME, logger, type Platform, TOKEN } from './platform.js';
import type { Reply } from './stand-in.js';

const USERS = {
  person: { name: 'users/7', displayName: 'Ada', type: 'HUMAN' },
  self: { name: 'users/99', displayName: 'Help Bot', type: 'BOT' },
  'other bot': { name: 'users/98', displayName: 'Other Bot', type: 'BOT' },
};
const SPACES = {
  direct: { name: 'spaces/D1', type: 'DM', spaceType: 'DIRECT_MESSAGE' },
  group: { name: 'spaces/S1', type: 'ROOM', spaceType: 'SPACE' },
};
const PROJECT = '1234';
const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
const refusal = (code: number, status: string): Reply => ({
  status: code,
  json: { error: { code, status, message: status } },
});

/**
 * Google's token and certificate endpoints cannot be moved. So the adapter gets an API key, which needs no token,
 * and our own key in its certificate cache. `endpointUrl` and Pub/Sub would fetch Google's, so no test may set them.
 */
export const gchat: Platform = {
  name: 'gchat',
  maxChars: 4096,
  lacks: ['downloads', 'retry-after'],
  threadId: () => 'gchat:spaces/D1:dm',
  createAdapter({ url }, config) {
    const adapter = createGoogleChatAdapter({
      userName: BOT_NAME,
      botUserId: USERS.self.name,
      logger,
      ...config,
      googleChatProjectNumber: PROJECT,
      auth: TOKEN as never,
      apiUrl: url,
    });
    if (!('chatIssuerCerts' in adapter)) throw new Error('The adapter would fetch certificates from Google.');
    const certs = { key: publicKey.export({ type: 'spki', format: 'pem' }) };
    return Object.assign(adapter, { chatIssuerCerts: { certs, fetchedAt: Infinity } } as object);
  },

  event({ id, text, mention, chat, from, file, raw }) {
    const space = SPACES[chat];
    const handle = `@${USERS.self.displayName}`;
    const userMention = { user: USERS.self, type: 'MENTION' };
    const message = {
      name: `${space.name}/messages/${id}`,
      sender: USERS[from],
      createTime: '2023-11-14T22:13:20Z',
      text: mention ? `${handle} ${text}` : text,
      thread: { name: `${space.name}/threads/1` },
      annotations: mention ? [{ type: 'USER_MENTION', startIndex: 0, length: handle.length, userMention }] : [],
      attachment: file ? [{ name: `file-${id}`, contentName: file.name, contentType: file.mimeType }] : [],
      ...raw,
    };
    return { chat: { user: USERS[from], messagePayload: { space, message } } };
  },
  sign(_body, { forged }) {
    const iat = Math.floor(Date.now() / 1000);
    const claims = { iss: 'chat@system.gserviceaccount.com', aud: PROJECT, iat, exp: iat + 3600 };
    const token = `${encode({ alg: 'RS256', kid: 'key', typ: 'JWT' })}.${encode(claims)}`;
    const signature = sign('sha256', Buffer.from(forged ? 'another token' : token), privateKey);
    return { authorization: `Bearer ${token}.${signature.toString('base64url')}` };
  },

  readPost: ({ method, path, body }) =>
    method === 'POST' && path.endsWith('/messages') ? { chat: path, text: body.text } : undefined,
  answer: ({ path }, { calls }) => ({ json: { name: `${path.replace('/v1/', '')}/${900_000 + calls.length}` } }),
  rateLimited: () => refusal(429, 'RESOURCE_EXHAUSTED'),
  forbidden: refusal(403, 'PERMISSION_DENIED'),
  unauthorized: refusal(401, 'UNAUTHENTICATED'),
};
