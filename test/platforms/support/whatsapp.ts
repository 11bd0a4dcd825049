import { createWhatsAppAdapter } from '@chat-adapter/whatsapp';
import { hmac, logger, type Platform, SECRET, TOKEN } from './platform.js';
import type { Reply } from './stand-in.js';

export const VERIFY_TOKEN = 'verify-token';

export const refusal = (status: number, code: number, message: string): Reply => ({
  status,
  json: { error: { message: `(#${code}) ${message}`, type: 'OAuthException', code, fbtrace_id: 'trace' } },
});

/** The adapter downloads nothing from loopback. */
export const whatsapp: Platform = {
  name: 'whatsapp',
  maxChars: 4096,
  lacks: ['group', 'downloads', 'retry-after'],
  threadId: () => 'whatsapp:99:15550007',
  createAdapter: ({ url }, config) =>
    createWhatsAppAdapter({
      accessToken: TOKEN,
      appSecret: SECRET,
      phoneNumberId: '99',
      verifyToken: VERIFY_TOKEN,
      logger,
      ...config,
      apiUrl: url,
    }),

  event({ id, text, from, file, raw }) {
    const sender = from === 'self' ? '99' : '15550007';
    const content = file
      ? {
          type: 'document',
          document: { id: `file-${id}`, filename: file.name, mime_type: file.mimeType, caption: text },
        }
      : { type: 'text', text: { body: text } };
    const value = {
      messaging_product: 'whatsapp',
      metadata: { display_phone_number: '15550099', phone_number_id: '99' },
      contacts: [{ wa_id: sender, profile: { name: 'Ada' } }],
      messages: [{ id: `wamid.${id}`, from: sender, timestamp: '1700000000', ...content, ...raw }],
    };
    return { object: 'whatsapp_business_account', entry: [{ id: '1', changes: [{ field: 'messages', value }] }] };
  },
  sign: (body, { forged }) => ({ 'x-hub-signature-256': `sha256=${hmac(body, forged)}` }),

  readPost: ({ path, body }) => (path.endsWith('/99/messages') ? { chat: body.to, text: body.text?.body } : undefined),
  answer({ path, body }, { calls }) {
    if (!path.endsWith('/99/messages')) return undefined;
    if (body.text.body.length > 4096) return refusal(400, 100, 'Invalid parameter');
    return { json: { messaging_product: 'whatsapp', messages: [{ id: `wamid.sent${calls.length}` }] } };
  },
  // Meta names its errors by code, and sends this one with a 400.
  rateLimited: () => refusal(400, 130429, 'Rate limit hit'),
  forbidden: refusal(403, 10, 'Permission denied'),
  unauthorized: refusal(401, 190, 'Access token has expired'),
};
