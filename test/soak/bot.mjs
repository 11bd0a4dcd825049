// The bot that the soak kills. It is JavaScript so that it can start from the build, with no loader.
import { once } from 'node:events';
import { mkdirSync, openSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { ConsoleLogger } from 'chat';
import { chat, createChatIngressAdapter } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { askUser, defineTool } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { z } from 'zod';

const { database, telegram, model, secretToken, sendLog, toolLog, errorLog, rate, maxMessages, life } = JSON.parse(
  process.argv[2],
);
const logger = new ConsoleLogger('silent');
const store = database.path ? createSqliteStore(database) : createPostgresStore(database);
// The token tells the stand-in which process is calling.
const adapter = createTelegramAdapter({
  apiUrl: telegram,
  botToken: `${life}:token`,
  secretToken,
  mode: 'webhook',
  logger,
});

// The logs get writes that SIGKILL cannot lose.
const [sends, toolEvents, errors] = [sendLog, toolLog, errorLog].map((path) => openSync(path, 'a'));
/** The text of each run that has called a tool in its present attempt. */
const calling = new Map();
function note(event, text) {
  if (text) writeSync(toolEvents, `${JSON.stringify({ event, text, life, at: Date.now() })}\n`);
}

/** The faults that abort a run's signal, by a word of their message. */
const CUTS = { timeout: 'runTimeoutMs', stop: 'stopTimeoutMs', 'lost lease': 'lease' };

function loggedTool(work, repeatable = true) {
  return defineTool({
    description: 'A tool of the soak.',
    inputSchema: z.object({ id: z.number(), at: z.number().optional(), hangs: z.boolean() }),
    repeatable,
    async execute(input, { context }) {
      const { runId, signal } = context;
      const { text } = context.input.message;
      note('started', text);
      calling.set(runId, text);
      process.send({ began: text });
      // Only the first call makes the folder, whichever process makes the second.
      if (input.hangs && mkdirSync(`${toolLog}.${input.id}`, { recursive: true })) {
        await once(signal, 'abort');
        process.send({ aborted: text });
        throw signal.reason;
      }
      await work(input, context);
      note('returned', text);
      return life;
    },
  });
}

const tools = {
  order: loggedTool(async ({ id }, context) => {
    await context.reply(`receipt-${id} has this answer`);
    await context.reply(`ticket-${id} has this answer`);
  }),
  remind: loggedTool(({ id, at }, context) => context.schedule({ at, text: `reminder-${id}` })),
  handover: loggedTool((_, context) => context.handOver()),
  // It takes a while, so that kills fall inside it.
  pay: loggedTool(() => sleep(300), false),
  ask: askUser(),
  poll: defineTool({
    description: 'Asks a question that soon expires.',
    inputSchema: z.object({ question: z.string() }),
    repeatable: true,
    execute: async ({ question }, { context }) => (await context.ask({ body: question, expiresInMs: 2000 })) ?? 'None.',
  }),
};

const record = store.record.bind(store);
store.record = async (runId, adapter, entry) => {
  await record(runId, adapter, entry);
  if (entry.kind === 'tool') note('stored', calling.get(runId));
};

// A limit short enough to wait for would strike at random on a busy machine. So the soak says when the runs' time is up.
const runTimeoutMs = 654_321;
const deadlines = new Set();
const clock = {
  now: Date.now,
  setTimeout(callback, ms) {
    const timer = setTimeout(() => callback(), ms);
    function cancel() {
      clearTimeout(timer);
      deadlines.delete(deadline);
    }
    const deadline = { cancel, callback };
    if (ms === runTimeoutMs) deadlines.add(deadline);
    return cancel;
  },
};

const bot = createBot({
  adapters: [createChatIngressAdapter(adapter, { profile: { rate } })],
  allowMessage: () => true,
  agent: {
    model: createOpenAICompatible({ name: 'stand-in', baseURL: model })('any'),
    tools,
    channels: [chat.on({ interactions: ['action'] })],
  },
  store,
  conversations: { maxMessages },
  concurrency: 50,
  // One run can meet several kills and broken streams, and each spends an attempt.
  maxAttempts: 20,
  outageMs: 3_600_000,
  clock,
  runTimeoutMs,
  stopTimeoutMs: 2000,
  http: { port: 0 },
  onError: ({ message, cause }) =>
    void writeSync(errors, `${life} ${Date.now()} ${message} ${Object(cause).message ?? ''}\n`),
});

bot.execution.use(async function answerDirectly(ctx, next) {
  const { text } = ctx.input.message;
  if (!ctx.skipped && /^(click|message|reminder)-/.test(text)) return ctx.reply(`${text} has this answer`);
  ctx.aroundTool((_, next) => {
    const { signal } = ctx;
    note('admitted', text);
    signal.addEventListener('abort', () => {
      for (const [cause, word] of Object.entries(CUTS)) if (signal.reason.message.includes(word)) note(cause, text);
    });
    return next();
  });
  try {
    await next();
  } finally {
    note('left', calling.get(ctx.runId));
    calling.delete(ctx.runId);
  }
});

// Notes each send that has ended. A later kill is no excuse for repeating it.
const { out } = bot.channel;
const sending = new Set();
bot.channel.out = async (message, ...rest) => {
  sending.add(message);
  await out.call(bot.channel, message, ...rest).finally(() => sending.delete(message));
  writeSync(sends, `${life} ${message.body}\n`);
};

function timeOut() {
  for (const { body } of sending) writeSync(sends, `timeout ${body}\n`);
  for (const { cancel, callback } of deadlines) {
    cancel();
    callback();
  }
}

// Staff act through this process, so that a kill can fall inside what they do.
process.on('message', async (request) => {
  if (request === 'time out') return timeOut();
  const { ticket, chat, words, key } = request;
  const { chats } = bot.engine;
  const address = bot.channel.to({ adapter: 'telegram', threadId: `telegram:${chat}` });
  const [{ status }] = await Promise.allSettled([words ? chats.say(address, words, { key }) : chats.resume(address)]);
  process.send({ ticket, done: status === 'fulfilled' });
});

process.on('disconnect', () => process.exit());
await bot.start();
process.send({ url: bot.url });
