import { setTimeout } from 'node:timers/promises';
import { type Bot, createBot } from 'chatlane/bot';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { createWebChatAdapter } from 'chatlane/web';
import pg from 'pg';
import { checkCount } from '../support/measure.js';

const ENDPOINT = 'http://localhost/channels/chat/web';
const LAST_WORD = 'finished';
let bot: Bot;
let [queries, running, isMeasuring] = [0, 0, false];

const query = pg.Client.prototype.query;
pg.Client.prototype.query = function (this: pg.Client, ...args: unknown[]) {
  queries++;
  return Reflect.apply(query, this, args);
} as never;

/** An answer that lasts until the measurement is over, with ten words a second or with none. */
async function* longAnswer(isWriting: boolean) {
  running++;
  while (isMeasuring) {
    await setTimeout(100);
    if (isWriting) yield 'word ';
  }
  yield LAST_WORD;
}

export async function start(database: { path: string } | { connectionString: string }) {
  const getUser = (request: Request) => ({ id: request.headers.get('user')! });
  bot = createBot({
    adapters: [createWebChatAdapter({ getUser, rateLimit: false, readLimit: false })],
    allowMessage: () => true,
    store: 'path' in database ? createSqliteStore(database) : createPostgresStore(database),
    concurrency: 100,
    agent: {
      conversation: true,
      run: ({ input: { message }, context }) =>
        context.reply(
          isMeasuring ? longAnswer(message.text === 'writing') : { body: message.text, format: 'markdown' },
        ),
    },
  });
  await bot.start();
}

async function send(user: string, id: number, text: string) {
  const body = JSON.stringify({
    id: 'chat',
    messages: [{ id: `${id}`, role: 'user', parts: [{ type: 'text', text }] }],
  });
  const headers = { user, 'content-type': 'application/json' };
  const response = await bot.fetch(new Request(ENDPOINT, { method: 'POST', headers, body }));
  if (response.status !== 200) throw new Error(`A message got ${response.status}.`);
  return response;
}

async function cpuMsOf(count: number, work: () => Promise<unknown>) {
  for (let warmUp = 0; warmUp < 10; warmUp++) await work();
  const before = process.cpuUsage();
  for (let done = 0; done < count; done++) await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / count;
}

/** Fills a chat, and returns the processor time of loading it, and of learning that it has not changed. */
export async function loads(name: string, text: string, turns: number) {
  const user = name.replaceAll(' ', '-');
  for (let turn = 0; turn < turns; turn++) {
    await (await send(user, turn, `${text}${turn}`)).body!.cancel();
    await bot.engine.idle();
  }
  async function load(status: number, headers = {}) {
    const response = await bot.fetch(new Request(`${ENDPOINT}?id=chat`, { headers: { user, ...headers } }));
    if (response.status !== status) throw new Error(`A load got ${response.status}, and not ${status}.`);
    return { etag: response.headers.get('etag'), bytes: (await response.arrayBuffer()).byteLength };
  }
  const { etag, bytes } = await load(200);
  return {
    bytes,
    full: await cpuMsOf(50, () => load(200)),
    unchanged: await cpuMsOf(300, () => load(304, { 'if-none-match': etag })),
  };
}

export async function queriesPerSecond(runs: 'writing' | 'silent', streams: number) {
  [running, isMeasuring] = [0, true];
  const texts = Array.from({ length: streams }, async (_, at) => (await send(`${runs}-${at}`, 1, runs)).text());
  while (running < streams) await Promise.race([setTimeout(50), Promise.all(texts)]);
  await setTimeout(2000);
  const [before, start] = [queries, performance.now()];
  await setTimeout(4000);
  const rate = (queries - before) / ((performance.now() - start) / 1000);
  isMeasuring = false;
  checkCount((await Promise.all(texts)).filter((text) => text.includes(LAST_WORD)).length, streams);
  await bot.engine.idle();
  return rate;
}
