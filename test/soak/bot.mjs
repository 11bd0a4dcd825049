// The bot that the soak kills. It is JavaScript so that it can start from the build, with no loader.
import { openSync, writeSync } from 'node:fs';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { ConsoleLogger } from 'chat';
import { chat } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';

const { database, telegram, model, secretToken, sendLog, life } = JSON.parse(process.argv[2]);
const logger = new ConsoleLogger('silent');

const bot = createBot({
  // The token tells the stand-in which process is calling.
  adapters: [
    createTelegramAdapter({ apiUrl: telegram, botToken: `${life}:token`, secretToken, mode: 'webhook', logger }),
  ],
  allowMessage: () => true,
  agent: {
    model: createOpenAICompatible({ name: 'stand-in', baseURL: model })('any'),
    channels: [chat.on({ interactions: ['action'] })],
  },
  store: database.path ? createSqliteStore(database) : createPostgresStore(database),
  conversations: { maxMessages: 2 },
  concurrency: 50,
  // One run can meet several kills and broken streams, and each spends an attempt.
  maxAttempts: 20,
  outageMs: 3_600_000,
  http: { port: 0 },
  onError() {},
});

bot.execution.use(function answerDirectly(ctx, next) {
  const { text } = ctx.input.message;
  return text.startsWith('question') ? next() : ctx.reply(`${text} has this answer`);
});

// Notes each send that has ended, with a write that SIGKILL cannot lose. A later kill is no excuse for repeating it.
const log = openSync(sendLog, 'a');
const { out } = bot.channel;
bot.channel.out = async (message, ...rest) => {
  await out.call(bot.channel, message, ...rest);
  writeSync(log, `${life} ${message.body}\n`);
};

process.on('disconnect', () => process.exit());
await bot.start();
process.send(bot.url);
