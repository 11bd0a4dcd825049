import { hash } from 'node:crypto';
import Database from 'better-sqlite3';
import { type Bot, createBot } from 'chatlane/bot';
import { createSqliteStore } from 'chatlane/sqlite';
import { NO_HOOKS, runRequest, trivialAdapter } from '../support/bots.js';

const TOKEN = 'sixteen-characters';
const ROUND_MS = 100;
let bot: Bot;
let questions: Record<string, () => Promise<unknown>>;

/** Fills a store with one day's runs of 1,000 chats, a tenth of those chats' failed. */
async function fill(path: string, count: number) {
  const store = createSqliteStore({ path });
  const now = Date.now();
  await store.open(NO_HOOKS, { guest: true });
  for (let from = 0; from < count; from += 10_000) {
    const adding = Array.from({ length: Math.min(10_000, count - from) }, (_, index) => {
      const [id, chat] = [hash('md5', `${from + index}`), index % 1000];
      return store.add({ id, lane: id, maxRuns: 1, request: runRequest(id, chat), createdAt: now - 80_000_000 });
    });
    await Promise.all(adding);
  }
  await store.close();
  // In SQL, which takes a fraction of the time that executing them would.
  new Database(path)
    .exec(
      `UPDATE runs SET failed = seq % 10 = 8, finished_at = created_at + seq * ${Math.floor(80_000_000 / count)};
       DELETE FROM queue`,
    )
    .close();
}

async function startBot(path: string) {
  bot = createBot({
    adapters: [trivialAdapter()],
    allowMessage: () => true,
    agent: { name: 'agent', run() {} },
    store: createSqliteStore({ path }),
    http: { port: 0, ownerToken: TOKEN, rateLimit: false },
  });
  await bot.start();
}

/** Starts a bot on a store of `count` finished runs. Returns what can be asked. */
export async function start(path: string, count: number) {
  await fill(path, count);
  await startBot(path);
  const { runs } = bot.engine;
  const signIn = {
    method: 'POST',
    body: new URLSearchParams({ token: TOKEN }),
    headers: { origin: bot.url! },
    redirect: 'manual',
  } as const;
  const cookie = (await fetch(`${bot.url}/approvals/sign-in`, signIn)).headers
    .getSetCookie()
    .map((one) => one.split(';')[0])
    .join('; ');
  const page = (path: string) => async () => {
    const answer = await bot.fetch(new Request(bot.url + path, { headers: { cookie } }));
    if (answer.status !== 200) throw new Error(`${path} answered ${answer.status}.`);
    return answer.text();
  };
  const list = (query: object) => () => runs.list({ order: 'newest', limit: 50, ...query });
  const { address } = runRequest('', 7);
  questions = {
    list: list({}),
    'list failed': list({ status: 'failed' }),
    'list queued': list({ status: 'queued' }),
    'list by an agent with none': list({ agent: 'other' }),
    'list by chat': list({ address }),
    'list failed by sender': list({ authorId: '7', status: 'failed' }),
    'search with a recent hit': list({ search: runRequest('', 0).input.message.text }),
    transcript: () => bot.engine.chats.transcript(address),
    stats: () => bot.engine.stats(),
    'overview page': page('/console'),
    'runs page': page('/console/runs?status=failed'),
    'run page': page(`/console/runs/${hash('md5', '7')}`),
    'approvals page': page('/approvals'),
  };
  return Object.keys(questions);
}

/** Makes every 50th run wait for an approval. */
export async function addApprovals(path: string) {
  await bot.stop();
  const { agent, channel, address, input } = runRequest('', 0);
  const approval = {
    agent,
    channel,
    address,
    askedAt: Date.now(),
    author: input.message.author,
    question: { body: 'Refund?' },
  };
  new Database(path)
    .exec(
      `UPDATE runs SET finished_at = NULL WHERE seq % 50 = 0;
       INSERT INTO queue (seq, agent, adapter, lane, max_runs, thread, state, due_at)
       SELECT seq, agent, 'telegram', lane, 1, 0, 'waiting', ${Date.now() + 80_000_000} + seq FROM runs WHERE seq % 50 = 0;
       INSERT INTO approvals (id, run, expires_at, data)
       SELECT id, seq, due_at, '${JSON.stringify(approval)}' FROM queue JOIN runs USING (seq)`,
    )
    .close();
  await startBot(path);
}

/** Returns how many starts a second would hold. */
export async function restart(path: string) {
  await bot.stop();
  const start = performance.now();
  await startBot(path);
  const rate = 1000 / (performance.now() - start);
  // What a start leaves to the background must not slow the other side's turn.
  await bot.stop();
  return rate;
}

export async function ask(name: string) {
  const start = performance.now();
  let count = 0;
  for (; performance.now() - start < ROUND_MS; count++) await questions[name]!();
  return count / ((performance.now() - start) / 1000);
}
