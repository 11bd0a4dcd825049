// Stand-ins that keep their connections and only what the checks need, so that the bot gets the processor.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { ToolEvent } from './check-tools.js';
import { rateLimits } from './rate-limits.js';
import {
  answerTo,
  callsTool,
  HANDED_BACK,
  idIn,
  isWhole,
  nameIn,
  queryOf,
  type Random,
  UNFINISHED,
  type Update,
} from './traffic.js';

/** A message of the bot's, as its chat shows it. */
export interface Post {
  chat: number;
  text: string;
  /** The process that posted it. */
  life: number;
  at: number;
  answerLost: boolean;
  /** The data of its first button, while it has one. */
  button?: string;
}

const LOST_ANSWERS = 0.005;
const SLOW_STREAMS = 0.5;
const BROKEN_STREAMS = 0.01;
const LATEST_REMINDER_MS = 90_000;

function respond(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function refuse(response: ServerResponse, status: number, description: string): void {
  respond(response, status, { ok: false, error_code: status, description, parameters: { retry_after: 1 } });
}

/** While it is `down`, each call gets a 502, a 429 or a closed connection. */
async function serve(random: Random, answer: (path: string, body: any, response: ServerResponse) => void) {
  async function handle(request: IncomingMessage, response: ServerResponse) {
    const body = await json(request).catch(() => undefined);
    // Its caller was killed in mid-request.
    if (!request.complete) return;
    if (!service.down) return answer(request.url!, body, response);
    service.refused++;
    const status = [502, 429][Math.floor(random() * 3)];
    if (!status) return void response.destroy();
    refuse(response, status, 'Away');
  }
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const service = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    down: false,
    refused: 0,
    close: () => server.close().closeAllConnections(),
  };
  return service;
}

/** Telegram's API, with its rate limits. Now and then it takes a post or an edit, and its answer is lost. */
export async function startTelegram(random: Random) {
  const seen = { posts: [] as Post[], edits: 0, answered: new Set<string>(), overLimit: { overall: 0, chat: 0 } };
  const overLimit = rateLimits();
  const service = await serve(random, (path, body, response) => {
    const [, life, method] = /^\/bot(\d+):token\/(\w+)/.exec(path)!;
    const ok = (result: unknown) => respond(response, 200, { ok: true, result });
    if (method === 'getMe') return ok({ id: 9_999_999, is_bot: true, first_name: 'Soak', username: 'soakbot' });
    if (method !== 'sendMessage' && method !== 'editMessageText') return ok(true);

    const { text } = body;
    const [chat, answerLost] = [Number(body.chat_id), random() < LOST_ANSWERS];
    const limit = overLimit(chat, performance.now());
    if (limit) {
      seen.overLimit[limit]++;
      return refuse(response, 429, 'Too Many Requests: retry after 1');
    }
    const id = body.message_id ?? seen.posts.push({ chat, text, life: Number(life), at: Date.now(), answerLost });
    Object.assign(seen.posts[id - 1]!, { text, button: body.reply_markup?.inline_keyboard[0]?.[0]?.callback_data });
    if (body.message_id) seen.edits++;
    if (isWhole(text)) {
      seen.answered.add(nameIn(text));
      telegram.onAnswer(nameIn(text));
    }
    if (answerLost) response.destroy();
    else ok({ message_id: id, date: 1_700_000_000, chat: { id: chat, type: 'private' }, text });
  });
  const telegram = Object.assign(service, { seen, onAnswer(_name: string) {} });
  return telegram;
}

type Message = { role: string; content: string };

/** Whose words a message of a prompt brings: the sender's, also as a tool's result, staff's, or a note's. */
function idsIn({ role, content }: Message): number[] {
  if (role === 'tool') return nameIn(content) ? [idIn(content)] : [];
  if (role !== 'user' && !content?.startsWith('[Written by staff')) return [];
  if (content.includes('handed this chat back')) return [HANDED_BACK];
  return [content.includes('request is unfinished') ? UNFINISHED : idIn(content)];
}

/**
 * An OpenAI-compatible model. Some streams pause after their first word, which is then posted, and a few break off there.
 * In a run that is to be steered, it asks for the second call once that is `corrected`.
 */
export async function startModel(random: Random, updates: Update[], corrected: (update: Update) => Promise<void>) {
  const seen = { prompts: [] as number[][], broken: 0, told: [] as ToolEvent[], remindAt: new Map<number, number>() };
  const chunk = (delta: object, finish_reason?: string) =>
    `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`;

  function toolCall(update: Update, number: number) {
    const { id, kind, heldFor } = update;
    // Often longer than a run waits in the queue, which would hide an early one, but due before the traffic ends.
    const delayMs = 500 + Math.floor(random() * Math.min(2 * (updates.length - id), LATEST_REMINDER_MS));
    if (kind === 'remind' && !seen.remindAt.has(id)) seen.remindAt.set(id, Date.now() + delayMs);
    const question = { question: answerTo(queryOf(update)), options: [`choice-${id + 1}`, 'Neither'] };
    const input = { id, at: seen.remindAt.get(id), hangs: Boolean(heldFor), ...question };
    const call = {
      id: `call${id}x${number}`,
      type: 'function',
      function: { name: kind, arguments: JSON.stringify(input) },
    };
    return chunk({ tool_calls: [{ index: 0, ...call }] }, 'tool_calls');
  }

  const service = await serve(random, (_, { messages }: { messages: Message[] }, response) => {
    seen.prompts.push(messages.flatMap(idsIn));
    const asked = messages.findLastIndex(({ role }) => role === 'user');
    const [results, last] = [messages.slice(asked).filter(({ role }) => role === 'tool').length, messages.at(-1)!];
    // It answers the words that came last, which may be those of an answer in a tool's result.
    const text = nameIn(last.content) || nameIn(messages[asked]!.content);
    const update = updates[idIn(text)]!;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    // A tool's result is the life that executed it.
    const event = last.content.includes('cut off') ? 'told of a cut' : 'told';
    if (results > 0) seen.told.push({ event, text, life: Number(last.content), at: Date.now() });
    else if (callsTool(update)) return void response.end(toolCall(update, 1));
    if (results === 1 && update.steered) return void corrected(update).then(() => response.end(toolCall(update, 2)));

    const [first, rest] = [chunk({ content: text }), chunk({ content: answerTo(text).slice(text.length) }, 'stop')];
    const luck = random();
    if (luck > SLOW_STREAMS) return void response.end(first + rest);
    if (luck < BROKEN_STREAMS) seen.broken++;
    response.write(first);
    setTimeout(() => (luck < BROKEN_STREAMS ? response.destroy() : response.end(rest)), 100 + random() * 400);
  });
  return Object.assign(service, { seen });
}
