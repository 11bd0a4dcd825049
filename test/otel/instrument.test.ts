import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { createBot } from 'chatlane/bot';
import { instrument } from 'chatlane/otel';
import { createTestBot } from 'chatlane/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { modelThat } from '../host/support/model.js';
import { eventually } from '../support/eventually.js';

class Reader extends MetricReader {
  async onShutdown() {}
  async onForceFlush() {}
}

function botOf(agent) {
  const channel = { approvalUrl: () => 'http://localhost/a' };
  const bot = createTestBot((offline) =>
    createBot({ allowMessage: () => true, agent: { name: 'a', ...agent }, channel, ...offline }),
  );
  onTestFinished(() => bot.engine.stop());
  return bot;
}

function measured(agent) {
  const reader = new Reader();
  const bot = botOf(agent);
  const stop = instrument(bot.engine, { meterProvider: new MeterProvider({ readers: [reader] }) });
  /** Each value, or a histogram's sum, by its name and attributes. */
  async function read() {
    const { scopeMetrics } = (await reader.collect()).resourceMetrics;
    const points = scopeMetrics.flatMap(({ metrics }) =>
      metrics.flatMap(({ descriptor, dataPoints }) =>
        dataPoints.map(({ attributes, value }) => [
          [descriptor.name.replace('chatlane.', ''), ...Object.values(attributes)].join(' '),
          value.sum ?? value,
        ]),
      ),
    );
    return Object.fromEntries(points);
  }
  return { bot, read, stop };
}

it('counts and times each attempt, and the run once', async () => {
  const run = vi.fn().mockRejectedValueOnce(new Error('once'));
  run.mockImplementation(() => new Promise((resolve) => bot.clock.setTimeout(resolve, 500)));
  const { bot, read } = measured({ run });
  await bot.send();
  await eventually(async () => expect(await read()).toHaveProperty(['attempts a retrying'], 1));
  await bot.clock.advance(5000);
  await bot.replies();

  expect(await read()).toEqual({
    'attempts a retrying': 1,
    'attempts a done': 1,
    'attempt.duration a retrying': 0,
    'attempt.duration a done': 0.5,
    'run.duration a done': 1.5,
    'runs queued': 0,
    'runs running': 0,
    'runs waiting': 0,
    'runs failed': 0,
    'queue.age': 0,
  });
});

it('counts tokens', async () => {
  const { bot, read } = measured({ model: modelThat(() => undefined) });
  await bot.send();
  await bot.send();
  await bot.replies();

  expect(await read()).toMatchObject({ 'tokens a input': 2, 'tokens a output': 2 });
});

it('shows what is queued, running and waiting, and for how long', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const run = vi.fn(({ input, context }) =>
    input.message.text === 'ask' ? context.channels.findOneOrFail(bot.channel.name).approve({ body: '?' }) : held,
  );
  const { bot, read } = measured({ run });
  await bot.send({ text: 'ask', threadId: 'test:direct-2' });
  await bot.replies();
  for (const text of ['1', '2', '3']) await bot.send(text);
  await bot.clock.advance(3000);
  const values = await read();
  release();

  expect(values).toMatchObject({ 'runs queued': 2, 'runs running': 1, 'runs waiting': 1, 'queue.age': 3 });
  expect(values).toHaveProperty(['attempts a waiting'], 1);
  expect(values).not.toHaveProperty(['run.duration a waiting']);
});

it('reads the store once for each collection, and not after it is told to stop', async () => {
  const { bot, read, stop } = measured({ run() {} });
  const stats = vi.spyOn(bot.engine, 'stats');
  await bot.send();
  await bot.replies();
  await read();
  stop();
  await read();

  expect(stats).toHaveBeenCalledTimes(1);
});

it('keeps the other metrics while the store cannot be read', async () => {
  const { bot, read } = measured({ run() {} });
  vi.spyOn(bot.engine, 'stats').mockRejectedValue(new Error('away'));
  await bot.send();
  await bot.replies();

  expect(await read()).toHaveProperty(['attempts a done'], 1);
});

it('fails no run when the SDK throws', async () => {
  const bot = botOf({ run() {} });
  const meter = new MeterProvider().getMeter('broken');
  meter.createCounter = () => ({ add: () => expect.unreachable() });
  instrument(bot.engine, { meterProvider: { getMeter: () => meter } });
  await bot.send();
  await bot.clock.advance(0);

  expect(await bot.engine.runs.list()).toMatchObject([{ status: 'done', attempts: 1 }]);
  expect(bot.errors).toMatchObject([{ message: 'Telemetry could not be recorded.' }]);
});

it('says what is wrong with a call', async () => {
  const [twice, started] = [botOf({ run() {} }), botOf({ run() {} })];
  instrument(twice.engine);
  await started.engine.start();

  expect(() => instrument(twice)).toThrow('pass bot.engine');
  expect(() => instrument(twice.engine)).toThrow('already called');
  expect(() => instrument(started.engine)).toThrow('before start()');
  expect(() => instrument(started.engine, { meter: {} })).toThrow(/meter/);
});
