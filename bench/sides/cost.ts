import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MockLanguageModelV3, simulateReadableStream } from 'ai/test';
import type { BotAgent } from 'chatlane/bot';
import { directMessage, trivialAdapter } from '../support/bots.js';
import { checkCount, inTempFolder, ratePerSecond } from '../support/measure.js';
import { profile } from '../support/profile.js';

const REPLY = 'It left our warehouse this morning, and should reach you tomorrow.';
/** So that a model's memory holds up to four earlier turns. */
const MESSAGES_PER_CHAT = 5;

function mockModel() {
  const usage = {
    inputTokens: { total: 20, noCache: 20, cacheRead: 0, cacheWrite: 0 },
    outputTokens: { total: 15, text: 15, reasoning: 0 },
  };
  const model: MockLanguageModelV3 = new MockLanguageModelV3({
    async doStream() {
      // The mock would keep every prompt.
      model.doStreamCalls.length = 0;
      const stream = simulateReadableStream({
        initialDelayInMs: null,
        chunkDelayInMs: null,
        chunks: [
          { type: 'text-start', id: '0' },
          { type: 'text-delta', id: '0', delta: REPLY },
          { type: 'text-end', id: '0' },
          { type: 'finish', finishReason: { unified: 'stop', raw: 'stop' }, usage },
        ] as const,
      });
      return { stream };
    },
  });
  return model;
}

const AGENTS = {
  function: { count: 5000, create: (): BotAgent => (call) => call.context.reply(REPLY) },
  model: { count: 1500, create: (): BotAgent => ({ model: mockModel() }) },
};

export type AgentKind = keyof typeof AGENTS;

/** Starts a bot of the build in `dist`, and gives `measure` the work of answering `count` messages. */
async function withBot<T>(
  dist: string,
  kind: AgentKind,
  measure: (answerAll: () => Promise<unknown>, count: number) => Promise<T>,
): Promise<T> {
  const load = (path: string) => import(pathToFileURL(join(dist, path)).href);
  const { createBot }: typeof import('chatlane/bot') = await load('bot/index.js');
  const { createSqliteStore }: typeof import('chatlane/sqlite') = await load('host/stores/sqlite/index.js');
  const { count, create } = AGENTS[kind];
  const messages = Array.from({ length: count }, (_, at) => directMessage(at, at % (count / MESSAGES_PER_CHAT)));
  let answered = 0;
  const adapter = Object.assign(trivialAdapter(), {
    async postMessage(_threadId: string, message: object) {
      if (Object.values(message).includes(REPLY)) answered++;
      return { id: `${answered}` };
    },
  });

  return inTempFolder(async (folder) => {
    const store = createSqliteStore({ path: join(folder, 'bot.sqlite') });
    const bot = createBot({ adapters: [adapter], allowMessage: () => true, agent: create(), store });
    await bot.start();
    gc!();
    const handOver = (at: number) => adapter.receive(messages[at]!);
    const result = await measure(() => ratePerSecond(count, handOver, () => bot.engine.idle()), count);
    await bot.stop();
    checkCount(answered, count);
    return result;
  });
}

/** The processor time of one message, in microseconds, on all of the process's threads. */
export function cost(dist: string, kind: AgentKind): Promise<number> {
  return withBot(dist, kind, async (answerAll, count) => {
    const before = process.cpuUsage();
    await answerAll();
    const { user, system } = process.cpuUsage(before);
    return (user + system) / count;
  });
}

export function profileTo(path: string, dist: string, kind: AgentKind) {
  return withBot(dist, kind, (answerAll) => profile(path, answerAll));
}
