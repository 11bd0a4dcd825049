import { readFileSync } from 'node:fs';
import module from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { RIVAL } from '../support/eve.js';

const SHARED = ['ai', '@ai-sdk/openai-compatible'];
const parentURL = pathToFileURL(join(RIVAL, 'package.json')).href;

// Both sides use eve's copies of the AI SDK and the provider. Node 20's types do not have `registerHooks`.
(module as any).registerHooks({
  resolve: (name: string, context: object, next: (name: string, context: object) => unknown) =>
    next(name, SHARED.includes(name) ? { ...context, parentURL } : context),
});
const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
const { createBot } = await import('chatlane/bot');
const { createSqliteStore } = await import('chatlane/sqlite');
const { unpaced } = await import('../support/bots.js');
const { PLATFORMS } = await import('../support/platforms.js');

export async function start(apiUrl: string, modelUrl: string, directory: string, reply: 'stream' | 'text') {
  const bot = createBot({
    adapters: [unpaced(PLATFORMS.telegram.adapter(apiUrl))],
    allowMessage: () => true,
    agent: {
      model: createOpenAICompatible({ name: 'stand-in', baseURL: modelUrl })('model'),
      instructions: readFileSync(join(RIVAL, 'agent/instructions.md'), 'utf8'),
      reply,
    },
    store: createSqliteStore({ path: join(directory, 'bot.sqlite') }),
    http: { port: 0, rateLimit: { points: 1_000_000, duration: 1 } },
  });
  await bot.start();
  return { url: bot.url, pid: process.pid };
}
