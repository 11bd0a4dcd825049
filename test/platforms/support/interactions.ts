import { generateKeyPairSync, sign } from 'node:crypto';
import type { ChatSubscriptionOptions } from 'chatlane';
import { chat } from 'chatlane';
import { createTestHost } from 'chatlane/testing';
import type { Bot, BotOptions } from './bot.js';
import { RICH_PLATFORMS, startRich } from './rich.js';

const keys = generateKeyPairSync('ed25519');
const publicKey = keys.publicKey.export({ type: 'spki', format: 'der' }).subarray(-32).toString('hex');

export type Where = 'direct' | 'group';
type Click = { n: number; where: Where; messageId: string; control: any };

/** The first value under a key, at any depth, also inside a form's JSON fields. */
function dig(value: any, key: string): any {
  if (typeof value === 'string' && value.startsWith('[{')) return dig(JSON.parse(value), key);
  if (typeof value !== 'object' || value === null) return undefined;
  if (key in value) return value;
  return Object.values(value)
    .map((inner) => dig(inner, key))
    .find(Boolean);
}

const discordPlace = (where: Where) => {
  const user = { id: '7', username: 'ada' };
  return where === 'direct'
    ? { channel_id: '70', channel: { id: '70', type: 1 }, user }
    : { guild_id: '1', channel_id: '1001', channel: { id: '1001', type: 11, parent_id: '10' }, member: { user } };
};

/** For each platform: the key that marks a button in a post, and the webhook that a click on it makes. */
export const CLICKS: Record<string, { marker: string; body(bot: Bot, click: Click): any }> = {
  telegram: {
    marker: 'callback_data',
    body(bot, { n, where, messageId, control }) {
      const { from, chat } = (bot.event({ chat: where }) as any).message;
      const message = { message_id: Number(messageId.split(':').at(-1)), date: 1, chat };
      return { update_id: n, callback_query: { id: `q${n}`, from, message, data: control.callback_data } };
    },
  },
  slack: {
    marker: 'action_id',
    body: (_, { n, where, messageId: ts, control }) => ({
      type: 'block_actions',
      trigger_id: `trigger.${n}`,
      user: { id: 'UADA', username: 'ada' },
      channel: { id: where === 'direct' ? 'D1' : 'C1' },
      container: { type: 'message', message_ts: ts },
      message: { ts, ...(where === 'group' && { thread_ts: '1700000000.001001' }) },
      actions: [{ ...control, action_ts: `1700000003.${n}` }],
    }),
  },
  whatsapp: {
    marker: 'reply',
    body(bot, { n, messageId, control }) {
      const interactive = { type: 'button_reply', button_reply: control.reply };
      return bot.event({
        id: n,
        raw: { type: 'interactive', text: undefined, interactive, context: { id: messageId } },
      });
    },
  },
  discord: {
    marker: 'custom_id',
    body: (_, { n, where, messageId, control }) => ({
      type: 3,
      id: String(n),
      ...discordPlace(where),
      message: { id: messageId },
      data: { component_type: 2, custom_id: control.custom_id },
    }),
  },
  teams: {
    marker: 'actionId',
    body: (bot, { n, where, messageId, control }) =>
      bot.event({ id: n, chat: where, raw: { text: undefined, replyToId: messageId, value: control } }),
  },
  gchat: {
    marker: 'parameters',
    body(bot, { n, where, messageId, control }) {
      const { user, messagePayload } = (bot.event({ chat: where }) as any).chat;
      const message = { name: messageId, thread: messagePayload.message.thread };
      return {
        commonEventObject: { parameters: Object.fromEntries(control.parameters.map(({ key, value }) => [key, value])) },
        chat: {
          user,
          eventTime: `2023-11-14T22:13:20.${n}Z`,
          buttonClickedPayload: { space: messagePayload.space, message },
        },
      };
    },
  },
};

/** The webhook for `/deploy api now`. */
export const COMMANDS: Record<string, (n: number, where: Where) => any> = {
  slack: (n, where) => ({
    command: '/deploy',
    text: 'api now',
    user_id: 'UADA',
    channel_id: where === 'direct' ? 'D1' : 'C1',
    trigger_id: `trigger.${n}`,
  }),
  discord: (n, where) => ({
    type: 2,
    id: String(n),
    application_id: '99',
    token: 'command-token',
    ...discordPlace(where),
    data: { name: 'deploy', type: 1, options: [{ name: 'what', type: 3, value: 'api now' }] },
  }),
};

/** The webhook for an edit of message 1001. */
export const EDITS: Record<
  string,
  (bot: Bot, said: { text: string; chat?: Where; mention?: boolean }, at: number) => any
> = {
  telegram(bot, said, at) {
    const { message } = bot.event({ ...said, id: 1001 }) as any;
    return { update_id: at, edited_message: { ...message, edit_date: at } };
  },
  slack(bot, said, at) {
    const body = bot.event({ ...said, id: 1001 }) as any;
    const { channel, channel_type, ...message } = body.event;
    const change = { message: { ...message, edited: { ts: `${at}.000000` } }, previous_message: message };
    return { ...body, event: { type: 'message', subtype: 'message_changed', channel, channel_type, ...change } };
  },
};

let last = 5000;

/** A bot on a stand-in that keeps its chat, with one agent for each subscription, named `a`, `b` and so on. */
export async function startInteractive(
  name: string,
  subscriptions: ChatSubscriptionOptions[],
  options: BotOptions = {},
) {
  const agents = subscriptions.map((wanted, at) => ({ name: 'abc'[at]!, channels: [chat.on(wanted)] }));
  const bot = await startRich(RICH_PLATFORMS.find((rich) => rich.name === name)!, {
    host: createTestHost({ agents }),
    ...options,
    adapter: { ...(name === 'discord' && { publicKey }), ...options.adapter },
  });

  /** Slack sends interactions as forms, and Discord signs them with its own key. */
  function request(payload: any, forged = false) {
    let body = JSON.stringify(payload);
    let headers = {};
    if (name === 'slack' && !payload.event) {
      body = String(new URLSearchParams(payload.command ? payload : { payload: body }));
      headers = {
        ...bot.platform.sign(body, { forged, attempt: 0 }),
        'content-type': 'application/x-www-form-urlencoded',
      };
    } else if (name === 'discord') {
      const time = String(Math.floor(Date.now() / 1000));
      const signature = sign(null, Buffer.from(time + (forged ? '' : body)), keys.privateKey).toString('hex');
      headers = { 'x-signature-ed25519': signature, 'x-signature-timestamp': time };
    } else return bot.request(payload, { forged });
    return new Request(bot.api.url, { method: 'POST', headers, body });
  }
  const answer = (payload: object, forged = false) =>
    bot.channel.in!({ request: request(payload, forged), subpath: name });

  /** The click on the latest button that the platform was sent. Each call of the result makes a new webhook body. */
  function clicker(messageId: string, where: Where = 'direct') {
    const { marker, body } = CLICKS[name]!;
    const control = bot.api.calls.map((call) => dig(call.body, marker)).findLast(Boolean);
    return () => body(bot, { n: ++last, where, messageId, control });
  }

  return {
    ...bot,
    answer,
    clicker,
    act: async (payload: object, forged = false) => (await answer(payload, forged)).status,
    async button(
      button: { id: string; value?: string } = { id: 'pick' },
      address = bot.address,
      where: Where = 'direct',
    ) {
      const buttons = [{ ...button, label: 'Label' }];
      const { ids } = await bot.channel.send(
        { kind: 'message', key: `key-${++last}`, body: 'Well?', buttons },
        address,
      );
      return { messageId: ids.at(-1)!, click: clicker(ids.at(-1)!, where) };
    },
  };
}
