// A streaming bot for tests to kill. Unless it is told to finish, its model stalls in mid-answer.
import { MockLanguageModelV3 } from 'ai/test';
import { createBot } from 'chatlane/bot';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { telegram } from '../../platforms/support/telegram.js';

const { database, api, finishes } = JSON.parse(process.argv[2]!);
const say = (delta: string) => ({ type: 'text-delta', id: '0', delta });
const finish = { type: 'finish', finishReason: { unified: 'stop' }, usage: { inputTokens: {}, outputTokens: {} } };
const model = new MockLanguageModelV3({
  doStream: async () => ({
    stream: new ReadableStream({
      start(stream) {
        if (!finishes) return stream.enqueue(say('half '.repeat(1000)) as never);
        for (const part of [say('The **whole** '), say('answer.'), finish]) stream.enqueue(part as never);
        stream.close();
      },
    }),
  }),
});

const bot = createBot({
  adapters: [telegram.createAdapter({ url: api } as never)],
  allowMessage: () => true,
  agent: { model },
  store: 'path' in database ? createSqliteStore(database) : createPostgresStore(database),
  http: { port: 0 },
});
const { out } = bot.channel;
// A send has been recorded by the time it resolves.
bot.channel.out = (...send) => out(...send).then(() => console.log('Shown'));
await bot.start();
console.log(`Listening on ${bot.url}`);
