import { mkdirSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { cpuMsAtRest } from './support/cpu.js';
import { buildEve, type EveSettings, startEve, whyNoEve } from './support/eve.js';
import { listen } from './support/listen.js';
import { checkCount, inTempFolder } from './support/measure.js';
import { type Prompt, startModel } from './support/model.js';
import { PLATFORMS, SECRET } from './support/platforms.js';
import { median, print, printRatios, ROUNDS } from './support/rounds.js';
import { killSides, startSide } from './support/side.js';

const CHATS_AT_ONCE = Number(process.env.BENCH_CHATS ?? 16);
const ROUND_MS = Number(process.env.BENCH_SECONDS ?? 6) * 1000;
const MESSAGES_PER_CHAT = 5;
const PATIENCE_MS = 120_000;
const QUESTION = 'Where is my order? It should have come on Monday.';
const WORDS = 'It left our warehouse this morning, and should reach you tomorrow.'.split(/(?<= )/);
const BOT = { id: 99, is_bot: true, first_name: 'Bot', username: 'helpbot' };

/** The settings that help eve: no edits, and none of its built-in tools. */
const TUNED = { streaming: false, defaultTools: false };
const SIDES: Record<string, { reply: 'stream' | 'text' } | { eve: EveSettings }> = {
  chatlane: { reply: 'stream' },
  eve: { eve: {} },
  'chatlane, unstreamed': { reply: 'text' },
  'eve, unstreamed and without tools': { eve: TUNED },
};
const PAIRS = [
  ['chatlane', 'eve'],
  ['chatlane', 'eve, unstreamed and without tools'],
  ['chatlane, unstreamed', 'eve, unstreamed and without tools'],
] as const;

type World = Awaited<ReturnType<typeof startWorld>>;
type Bot = { url: string; pid: number };
type Figures = Awaited<ReturnType<typeof measure>>;

/** Messages answered a second and CPU for each, beside eve. */
export async function rival() {
  if (whyNoEve) return console.log(`  ${whyNoEve}`);
  if (process.platform !== 'linux') return console.log('  This needs Linux, to read the CPU time of a process.');
  buildEve();
  buildEve(TUNED);

  const names = Object.keys(SIDES);
  const rounds = Object.fromEntries(names.map((name) => [name, [] as Figures[]]));
  await withBots(async (bots, world) => {
    for (let round = 0; round <= Math.min(ROUNDS, 3); round++) {
      for (const name of round % 2 ? names : names.toReversed()) {
        const figures = await measure(bots[name]!, world);
        if (round > 0) rounds[name]!.push(figures);
      }
    }
  });

  for (const name of names) {
    const of = (figure: keyof Figures) => median(rounds[name]!.map((figures) => figures[figure]));
    const prompt = `a first prompt of ${of('bytes').toLocaleString('en')} bytes with ${of('tools')} tools`;
    const calls = `${of('calls').toFixed(1)} calls to Telegram`;
    print(name, `${of('rate').toFixed(1)}/s, ${of('cpu').toFixed(1)} ms of CPU, ${calls}, ${prompt}`);
  }
  for (const [ours, theirs] of PAIRS) {
    const ratios = (figure: keyof Figures, over: string, under: string) =>
      rounds[over]!.map((figures, round) => figures[figure] / rounds[under]![round]![figure]);
    console.log(`  ${ours}, beside ${theirs}`);
    printRatios('  more messages a second', ratios('rate', ours, theirs), theirs === 'eve' ? '15×' : undefined);
    printRatios('  less CPU for a message', ratios('cpu', theirs, ours));
  }
}

function withBots(work: (bots: Record<string, Bot>, world: World) => Promise<void>) {
  return inTempFolder(async (folder) => {
    const world = await startWorld();
    const { apiUrl, modelUrl } = world;
    const bots: Record<string, Bot> = {};
    const kills = [killSides];
    try {
      for (const [name, side] of Object.entries(SIDES)) {
        const directory = join(folder, `${Object.keys(bots).length}`);
        mkdirSync(directory);
        if ('reply' in side) {
          bots[name] = await startSide('rival').call('start', apiUrl, modelUrl, directory, side.reply);
        } else {
          const eve = await startEve({ apiUrl, modelUrl, directory, token: 'token', secret: SECRET }, side.eve);
          kills.push(eve.kill);
          bots[name] = eve;
        }
      }
      await work(bots, world);
    } finally {
      await Promise.all(kills.map((kill) => kill()));
      world.close();
    }
  });
}

/** One round. New chats begin until its time is up, and each sends a message once it has the answer to the last. */
async function measure({ url, pid }: Bot, { converse, seen }: World) {
  const cpuBefore = await cpuMsAtRest(pid);
  Object.assign(seen, { calls: 0, posts: 0 });
  let answered = 0;
  const start = performance.now();
  async function chats() {
    while (performance.now() - start < ROUND_MS) {
      await converse(url);
      answered += MESSAGES_PER_CHAT;
    }
  }
  await Promise.all(Array.from({ length: CHATS_AT_ONCE }, chats));
  const rate = answered / ((performance.now() - start) / 1000);
  const cpu = ((await cpuMsAtRest(pid)) - cpuBefore) / answered;
  checkCount(seen.posts, answered);
  return { rate, cpu, calls: seen.calls / answered, bytes: seen.bytes, tools: seen.tools };
}

/** Telegram, the model, and the people who write. */
async function startWorld() {
  const seen = { calls: 0, posts: 0, bytes: 0, tools: 0 };
  const awaited = new Map<number, { answer: string; resolve(): void }>();
  let lastId = 0;

  // An answer lists the messages in its prompt, so a side that forgets earlier turns never gives the awaited one.
  const wordsFor = (ids: string[]) => [...WORDS, ` I have read ${ids.join(' ')} so far`];
  const model = await startModel(({ said, bytes, tools }: Prompt) => {
    const ids = said.join().match(/ticket\d+/g) ?? [];
    if (ids.length === 1) Object.assign(seen, { bytes, tools });
    return wordsFor(ids);
  });

  function answerCall(method: string, body: any) {
    seen.calls++;
    if (method === 'getMe') return BOT;
    const isPost = method === 'sendMessage' || method === 'sendRichMessage';
    if (!isPost && method !== 'editMessageText') return true;
    if (isPost) seen.posts++;
    const [id, text] = [Number(body.chat_id), body.text ?? body.rich_message.markdown];
    const waiting = awaited.get(id);
    // Plain text has its full stops escaped.
    if (waiting && text.replaceAll('\\', '') === waiting.answer) waiting.resolve();
    return { message_id: body.message_id ?? ++lastId, date: 1, chat: { id, type: 'private' }, from: BOT, text };
  }
  const api = await listen((call, response) => {
    void json(call)
      .catch(() => ({}))
      .then((body) => JSON.stringify({ ok: true, result: answerCall(call.url!.split('/').at(-1)!, body) }))
      .then((answer) => response.setHeader('content-type', 'application/json').end(answer));
  });

  // Not `fetch`, which would take more of the processor from the bots. Idle connections close before a server's do.
  const agent = new Agent({ keepAlive: true, timeout: 2000 });
  const { headers } = PLATFORMS.telegram.webhook(0);
  async function converse(url: string) {
    const [chat, ids] = [++lastId, [] as string[]];
    while (ids.length < MESSAGES_PER_CHAT) {
      const id = ++lastId;
      ids.push(`ticket${id}`);
      const from = { id: chat, is_bot: false, first_name: 'Ada' };
      const text = `${QUESTION} ticket${id}`;
      const message = { message_id: id, date: 1_700_000_000, chat: { id: chat, type: 'private' }, from, text };
      let timer: NodeJS.Timeout;
      await new Promise<void>((resolve, reject) => {
        awaited.set(chat, { answer: wordsFor(ids).join(''), resolve });
        timer = setTimeout(() => reject(new Error('A message was not answered.')), PATIENCE_MS);
        request(`${url}/channels/chat/telegram`, { method: 'POST', headers, agent }, (response) => {
          if (response.resume().statusCode !== 200) reject(new Error(`A webhook got ${response.statusCode}.`));
        })
          .on('error', reject)
          .end(JSON.stringify({ update_id: id, message }));
      }).finally(() => clearTimeout(timer));
    }
    awaited.delete(chat);
  }

  function close() {
    agent.destroy();
    api.close();
    model.close();
  }
  return { apiUrl: api.url, modelUrl: model.url, converse, seen, close };
}
