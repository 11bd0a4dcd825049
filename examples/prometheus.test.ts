import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createBot } from 'chatlane/bot';
import { createTestBot } from 'chatlane/testing';
import { expect, it, onTestFinished } from 'vitest';
import { serveMetrics } from './prometheus.js';

/** The exporter takes port 0 for its default. */
async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

it('serves the outcomes and the queues to Prometheus', async () => {
  const bot = createTestBot((offline) =>
    createBot({
      allowMessage: () => true,
      maxAttempts: 1,
      agent: { name: 'sum', run: ({ input, context }) => context.reply(`${BigInt(input.message.text) + 1n}`) },
      ...offline,
    }),
  );
  const port = await freePort();
  const metrics = await serveMetrics(bot.engine, port);
  onTestFinished(() => metrics.shutdown().then(() => bot.engine.stop()));
  for (const text of ['1', '2', 'three']) await bot.send(text);
  await bot.replies();

  const page = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();

  expect(page).toMatch(/^chatlane_attempts_total\{agent="sum",outcome="done".*\} 2$/m);
  expect(page).toMatch(/^chatlane_run_duration_count\{agent="sum",outcome="failed".*\} 1$/m);
  expect(page).toMatch(/^chatlane_runs\{status="failed".*\} 1$/m);
  expect(page).toMatch(/^chatlane_queue_age\S* 0$/m);
});
