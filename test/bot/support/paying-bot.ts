// A bot for tests to kill. Unless it is told to finish, its tool never returns.
import { createBot } from 'chatlane/bot';
import { defineTool } from 'chatlane/engine';
import { createSqliteStore } from 'chatlane/sqlite';
import { createTestAdapter } from 'chatlane/testing';
import { z } from 'zod';
import { modelThat } from '../../host/support/model.js';

const { path, finishes } = JSON.parse(process.argv[2]!);
const adapter = createTestAdapter();
const pay = defineTool({
  description: 'Pays.',
  inputSchema: z.object({}),
  execute: () => (finishes ? 'paid' : new Promise(() => console.log('Paying'))),
});
const bot = createBot({
  adapters: [adapter],
  allowMessage: () => true,
  agent: { model: modelThat((_, step) => (step === 0 ? [['pay', {}]] : undefined)), tools: { pay } },
  store: createSqliteStore({ path }),
});
await bot.start();
if (!finishes) await adapter.receive('pay');
await bot.engine.idle();
const [run] = await bot.engine.runs.list();
console.log(`Timeline: ${JSON.stringify((await bot.engine.runs.get(run!.id))!.timeline)}`);
await bot.stop();
