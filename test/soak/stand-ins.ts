// Stand-ins that keep their connections and only what the checks need, so that the bot gets the processor.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { answerTo, idIn, type Random } from './traffic.js';

/** A message of the bot's, as its chat shows it. */
export interface Post {
  chat: number;
  text: string;
  /** The process that posted it. */
  life: number;
  at: number;
  answerLost: boolean;
}

const LOST_ANSWERS = 0.005;
const SLOW_STREAMS = 0.5;
const BROKEN_STREAMS = 0.01;

function respond(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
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
    respond(response, status, { ok: false, error_code: status, description: 'Away', parameters: { retry_after: 1 } });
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

/** Telegram's API. Now and then it takes a post or an edit, and its answer is lost. */
export async function startTelegram(random: Random) {
  const seen = { posts: [] as Post[], edits: 0, answered: new Set<number>() };
  const service = await serve(random, (path, body, response) => {
    const [, life, method] = /^\/bot(\d+):token\/(\w+)/.exec(path)!;
    const ok = (result: unknown) => respond(response, 200, { ok: true, result });
    if (method === 'getMe') return ok({ id: 9_999_999, is_bot: true, first_name: 'Soak', username: 'soakbot' });
    if (method !== 'sendMessage' && method !== 'editMessageText') return ok(true);

    const { text } = body;
    const [chat, answerLost] = [Number(body.chat_id), random() < LOST_ANSWERS];
    const id =
      body.message_id ?? seen.posts.push({ chat, text, life: Number(life), at: performance.now(), answerLost });
    if (body.message_id) {
      seen.posts[id - 1]!.text = text;
      seen.edits++;
    }
    if (text === answerTo(text.split(' ')[0])) seen.answered.add(idIn(text));
    if (answerLost) response.destroy();
    else ok({ message_id: id, date: 1_700_000_000, chat: { id: chat, type: 'private' }, text });
  });
  return Object.assign(service, { seen });
}

/** An OpenAI-compatible model. Some streams pause after their first word, which is then posted, and a few break off there. */
export async function startModel(random: Random) {
  const seen = { prompts: [] as number[][], broken: 0 };
  const chunk = (content: string, finish_reason?: string) =>
    `data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason }] })}\n\n`;

  const service = await serve(random, (_, { messages }, response) => {
    const texts: string[] = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
    seen.prompts.push(texts.map(idIn));
    const text = texts.at(-1)!;
    const [first, rest] = [chunk(text), chunk(answerTo(text).slice(text.length), 'stop')];
    const luck = random();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (luck > SLOW_STREAMS) return void response.end(first + rest);
    if (luck < BROKEN_STREAMS) seen.broken++;
    response.write(first);
    setTimeout(() => (luck < BROKEN_STREAMS ? response.destroy() : response.end(rest)), 100 + random() * 400);
  });
  return Object.assign(service, { seen });
}
