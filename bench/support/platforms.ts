import { createHmac } from 'node:crypto';
import { createDiscordAdapter } from '@chat-adapter/discord';
import { createSlackAdapter } from '@chat-adapter/slack';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { createWhatsAppAdapter } from '@chat-adapter/whatsapp';
import { ConsoleLogger } from 'chat';

export const SECRET = 'secret';
const TEXT = 'where is my order? It should have come on Monday.';
const CHATS = 1000;
const logger = new ConsoleLogger('silent') as never;
const hmac = (text: string) => createHmac('sha256', SECRET).update(text).digest('hex');
const json = { 'content-type': 'application/json' };

/** For each platform: its adapter, and the webhook for a message to the bot in one of 1,000 chats. */
export const PLATFORMS = {
  telegram: {
    adapter: (apiUrl: string) =>
      createTelegramAdapter({ botToken: 'token', secretToken: SECRET, mode: 'webhook', apiUrl, logger }),
    webhook(id: number) {
      const message = {
        message_id: id,
        date: 1_700_000_000,
        chat: { id: -1 - (id % CHATS), type: 'supergroup', title: 'Team' },
        from: { id: 7, is_bot: false, first_name: 'Ada' },
        text: `@helpbot ${TEXT}`,
        entities: [{ type: 'mention', offset: 0, length: 8 }],
      };
      return {
        body: JSON.stringify({ update_id: id, message }),
        headers: { ...json, 'x-telegram-bot-api-secret-token': SECRET },
      };
    },
  },
  slack: {
    adapter: (url: string) =>
      createSlackAdapter({ botToken: 'token', signingSecret: SECRET, apiUrl: `${url}/api/`, logger }),
    // Each mention starts a thread, as on Slack itself.
    webhook(id: number) {
      const ts = `${1_700_000_000 + id}.000100`;
      const event = { type: 'app_mention', ts, text: `<@UBOT> ${TEXT}`, user: 'UADA', channel: `C${id % CHATS}` };
      const body = JSON.stringify({ type: 'event_callback', team_id: 'T1', event_id: `Ev${id}`, event });
      const seconds = `${Math.floor(Date.now() / 1000)}`;
      return {
        body,
        headers: {
          ...json,
          'x-slack-request-timestamp': seconds,
          'x-slack-signature': `v0=${hmac(`v0:${seconds}:${body}`)}`,
        },
      };
    },
  },
  whatsapp: {
    adapter: (apiUrl: string) =>
      createWhatsAppAdapter({
        accessToken: 'token',
        appSecret: SECRET,
        phoneNumberId: '1',
        verifyToken: SECRET,
        apiUrl,
        logger,
      }),
    webhook(id: number) {
      const from = `${15_550_000 + (id % CHATS)}`;
      const value = {
        messaging_product: 'whatsapp',
        metadata: { phone_number_id: '1' },
        contacts: [{ wa_id: from, profile: { name: 'Ada' } }],
        messages: [{ id: `wamid.${id}`, from, timestamp: '1700000000', type: 'text', text: { body: TEXT } }],
      };
      const body = JSON.stringify({
        object: 'whatsapp_business_account',
        entry: [{ id: '2', changes: [{ field: 'messages', value }] }],
      });
      return { body, headers: { ...json, 'x-hub-signature-256': `sha256=${hmac(body)}` } };
    },
  },
  discord: {
    adapter: (apiUrl: string) =>
      createDiscordAdapter({ botToken: 'token', applicationId: '99', publicKey: '0'.repeat(64), apiUrl, logger }),
    // A direct message, as the gateway listener forwards it. A mention would have the adapter open a thread.
    webhook(id: number) {
      const data = {
        id: `${id}`,
        channel_id: `${1 + (id % CHATS)}`,
        channel_type: 1,
        author: { id: '7', username: 'ada' },
        content: TEXT,
        timestamp: '2023-11-14T22:13:20Z',
        mentions: [],
        attachments: [],
      };
      return {
        body: JSON.stringify({ type: 'GATEWAY_MESSAGE_CREATE', timestamp: 1, data }),
        headers: { ...json, 'x-discord-gateway-token': 'token' },
      };
    },
  },
};

export type PlatformName = keyof typeof PLATFORMS;

export const webhookRequest = (name: PlatformName, id: number) =>
  new Request(`http://localhost/channels/chat/${name}`, { method: 'POST', ...PLATFORMS[name].webhook(id) });
