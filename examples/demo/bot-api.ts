import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

const BOT = { id: 99, is_bot: true, first_name: 'Tea shop', username: 'teashop_bot' };
const BLOCKED = { ok: false, error_code: 403, description: 'Forbidden: bot was blocked by the user' };

type OnChange = (method: 'sendMessage' | 'editMessageText' | 'deleteMessage', text?: string) => void;

/** As much of Telegram's Bot API as the demo needs, on loopback. */
export async function startBotApi(onChange?: OnChange) {
  const sent: string[] = [];
  const drafts: string[] = [];
  const names = new Map<number, string>();
  const blocked = new Set<number>();
  let lastId = 0;

  function answer(method: string | undefined, body: string): unknown {
    if (method === 'getMe') return BOT;
    if (method === 'getChat') {
      const id = Number(JSON.parse(body).chat_id);
      return { id, type: 'private', first_name: names.get(id) };
    }
    if (method === 'deleteMessage') onChange?.(method);
    if (method !== 'sendMessage' && method !== 'editMessageText') return true;
    const { chat_id, text } = JSON.parse(body);
    if (blocked.has(Number(chat_id))) return undefined;
    onChange?.(method, text);
    // The story edits none but the latest message.
    if (method === 'editMessageText') drafts.push(...sent.splice(-1));
    sent.push(text);
    return message(BOT, Number(chat_id), text);
  }

  function message(from: object, chatId: number, text: string) {
    const date = Math.floor(Date.now() / 1000);
    return { message_id: ++lastId, date, chat: { id: chatId, type: 'private' }, from, text };
  }

  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const result = answer(request.url?.split('/').at(-1), body);
      response.writeHead(result ? 200 : 403, { 'content-type': 'application/json' });
      response.end(JSON.stringify(result ? { ok: true, result } : BLOCKED));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The texts that the bot has sent. */
    sent,
    /** What those texts were before each edit. */
    drafts,
    /** The webhook body for a direct message. */
    update: (from: { id: number; first_name: string }, text: string) => {
      names.set(from.id, from.first_name);
      return { message: { ...message(from, from.id, text), from: { ...from, is_bot: false } }, update_id: lastId };
    },
    /** The chats to which it refuses messages. */
    blocked,
    close: () => server.close().closeAllConnections(),
  };
}

export type BotApi = Awaited<ReturnType<typeof startBotApi>>;
