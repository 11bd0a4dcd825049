import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { context, propagation, ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import {
  AlwaysOffSampler,
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { ValidationError } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { tracing } from 'chatlane/otel';
import { createSqliteStore } from 'chatlane/sqlite';
import { createTestBot, executionContext, intakeContext, runStep } from 'chatlane/testing';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { modelThat } from '../host/support/model.js';
import { eventually } from '../support/eventually.js';

const exporter = new InMemorySpanExporter();
const tracerProvider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
beforeEach(() => exporter.reset());

const FOREIGN = { traceId: 'a'.repeat(32), spanId: 'b'.repeat(16), traceFlags: 0, isRemote: true };
const spans = () => exporter.getFinishedSpans();
const named = (part) => spans().filter(({ name }) => name.includes(part));
const traces = () => new Set(spans().map((span) => span.spanContext().traceId)).size;
const label = ({ name, attributes }) => `${name.split(' ')[1] ?? name}:${attributes['chatlane.outcome'] ?? ''}`;
/** Each span, after its ancestors. */
const paths = () => spans().map(pathOf).sort();
function pathOf(span): string {
  if (!span.parentSpanContext) return label(span);
  const parent = spans().find((other) => other.spanContext().spanId === span.parentSpanContext.spanId);
  return `${parent ? pathOf(parent) : '?'} > ${label(span)}`;
}

const echo = { run: ({ input, context }) => context.reply(input.message.text) };
const failingOnce = () => {
  const run = vi.fn(echo.run).mockRejectedValueOnce(new TypeError('secret'));
  return { run };
};

function traced(agent, options = {}, botOptions = {}) {
  const bot = createTestBot((offline) =>
    createBot({ allowMessage: () => true, agent: { name: 'a', ...agent }, ...offline, ...botOptions }),
  );
  const all = { tracerProvider, ...options };
  for (const stack of [bot.channel.intake, bot.engine.execution, bot.channel.outbound]) stack.use(tracing(all));
  onTestFinished(() => bot.engine.stop());
  return bot;
}

function manageContext() {
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  onTestFinished(() => context.disable());
}

describe.each([
  ['with a context manager', manageContext],
  ['with none', () => {}],
])('%s', (_, setUp) => {
  beforeEach(setUp);

  it('makes one trace of a message that is retried across a restart', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'chatlane-otel-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const agent = failingOnce();
    const start = () => traced(agent, {}, { store: createSqliteStore({ path: join(folder, 'bot.sqlite') }) });
    const first = start();
    await first.send('hi');
    await eventually(() => expect(named('attempt')).toHaveLength(1));
    await first.engine.stop();

    const second = start();
    await second.clock.advance(60_000);
    await second.engine.start();

    expect(await second.replies()).toEqual(['hi']);
    expect(paths()).toEqual([
      'intake:accepted',
      'intake:accepted > attempt:done',
      'intake:accepted > attempt:done > send:sent',
      'intake:accepted > attempt:retrying',
    ]);
    expect(traces()).toBe(1);
    expect(named('attempt').map(({ attributes, status }) => [attributes['chatlane.attempt'], status.code])).toEqual([
      [1, SpanStatusCode.ERROR],
      [2, SpanStatusCode.UNSET],
    ]);
  });

  it('keeps messages apart, and shows a redelivery as a duplicate of its run', async () => {
    const bot = traced(echo);
    await Promise.all(['1', '2'].map((id) => bot.send({ id })));
    await bot.send({ id: '1' });
    await bot.replies();

    expect(traces()).toBe(3);
    for (const send of named('send')) {
      const root = named('intake').find((span) => span.spanContext().traceId === send.spanContext().traceId);
      expect(root.attributes['chatlane.run.ids']).toEqual([send.attributes['chatlane.run.id']]);
    }
    const [first, , again] = named('intake');
    expect(label(again)).toBe('intake:duplicate');
    expect(again.attributes['chatlane.run.ids']).toEqual(first.attributes['chatlane.run.ids']);
  });

  it('gives a triggered run one trace of its own, over all its attempts', async () => {
    const agent = failingOnce();
    const bot = traced(agent);
    await bot.engine.start();
    const address = bot.channel.to({ adapter: 'test', threadId: 'test:direct' });
    await tracerProvider
      .getTracer('caller')
      .startActiveSpan('cron', () => bot.engine.trigger({ agent: 'a', address, text: 'hi', key: 'k' }));
    await eventually(() => expect(named('attempt')).toHaveLength(1));
    await bot.clock.advance(2000);

    expect(await bot.replies()).toEqual(['hi']);
    expect(paths()).toEqual([
      'attempt:retrying',
      'attempt:retrying > attempt:done',
      'attempt:retrying > attempt:done > send:sent',
    ]);
  });

  it('shows a wait for approval as no error, and goes on in the same trace', async () => {
    const run = ({ context }) => context.channels.findOneOrFail(bot.channel.name).approve({ body: 'May I?' });
    const bot = traced({ run }, {}, { channel: { approvalUrl: () => 'http://localhost/a' } });
    await bot.send();
    await bot.replies();
    await bot.engine.approvals.approve((await bot.engine.approvals.list())[0].id);
    await bot.replies();

    expect(paths()).toEqual([
      'intake:accepted',
      'intake:accepted > attempt:done',
      'intake:accepted > attempt:waiting',
      'intake:accepted > attempt:waiting > send:sent',
    ]);
    expect(spans().filter(({ status }) => status.code === SpanStatusCode.ERROR)).toEqual([]);
  });
});

it('shows a cancellation and a skipped run as no errors', async () => {
  const run = vi.fn(() => new Promise(() => {}));
  const bot = traced({ run });
  bot.engine.execution.use((ctx, next) => (ctx.input.message.text === 'skip' ? undefined : next()), 'picky');
  await bot.send('skip');
  await bot.send('hang');
  await eventually(() => expect(run).toHaveBeenCalled());
  await bot.engine.runs.cancel((await bot.engine.runs.list({ status: 'running' }))[0].id);
  await eventually(() => expect(named('attempt')).toHaveLength(2));

  expect(named('attempt').map((span) => [label(span), span.attributes['chatlane.reason'], span.status.code])).toEqual([
    ['attempt:skipped', 'picky', SpanStatusCode.UNSET],
    ['attempt:cancelled', undefined, SpanStatusCode.UNSET],
  ]);
});

it("counts a stream's updates on the attempt, and gives only the final text a span", async () => {
  async function* words() {
    yield 'one';
    await eventually(() => expect(bot.adapter.posts).toHaveLength(1));
    yield ' two';
  }
  const bot = traced({ run: ({ context }) => context.reply(words()) });
  await bot.send();

  expect(await bot.replies()).toEqual(['one two']);
  expect(named('send')).toHaveLength(1);
  expect(named('attempt')[0].attributes['chatlane.stream.updates']).toBe(1);
});

it.each(['text', 'stream'])("nests the AI SDK's spans under the attempt, with reply: %s", async (reply) => {
  manageContext();
  const modelOptions = { experimental_telemetry: { isEnabled: true, tracer: tracerProvider.getTracer('ai') } };
  const bot = traced({ model: modelThat(() => undefined), reply, modelOptions });
  await bot.send();

  expect(await bot.replies()).toEqual(['Done.']);
  expect(paths()).toContain('intake:accepted > attempt:done > ai.generateText:');
  expect(traces()).toBe(1);
  expect(named('attempt')[0].attributes).toMatchObject({ 'chatlane.tokens.input': 1, 'chatlane.tokens.output': 1 });
});

it("puts a send under the agent's own span", async () => {
  manageContext();
  const tracer = tracerProvider.getTracer('own');
  const run = (call) => tracer.startActiveSpan('own', (span) => echo.run(call).finally(() => span.end()));
  const bot = traced({ run });
  await bot.send();
  await bot.replies();

  expect(paths()).toContain('intake:accepted > attempt:done > own: > send:sent');
});

describe('what is private', () => {
  async function exported(options) {
    const bot = traced(failingOnce(), options);
    await bot.send({ id: 'id-9', text: 'my words', threadId: 'test:direct-9', author: { userId: 'user-9' } });
    await eventually(() => expect(named('attempt')).toHaveLength(1));
    await bot.clock.advance(2000);
    await bot.replies();
    const all = JSON.stringify(
      spans().map(({ name, attributes, events, status }) => [name, attributes, events, status]),
    );
    return ['id-9', 'direct-9', 'user-9', 'my words', 'secret', 'TypeError'].filter((word) => all.includes(word));
  }

  it.each([
    [{}, ['TypeError']],
    [{ ids: true }, ['id-9', 'direct-9', 'user-9', 'TypeError']],
    [{ text: true }, ['my words', 'TypeError']],
    [{ errors: true }, ['secret', 'TypeError']],
  ])('with %j, shows only %j', async (options, shown) => expect(await exported(options)).toEqual(shown));
});

describe('what a sender controls', () => {
  it("takes no trace, sampling or baggage from the request's context, and only links to it", async () => {
    manageContext();
    const baggage = propagation.createBaggage({ from: { value: 'sender' } });
    const request = propagation.setBaggage(trace.setSpanContext(ROOT_CONTEXT, FOREIGN), baggage);
    const seen = [];
    const bot = traced({ run: () => void seen.push(propagation.getActiveBaggage()) });
    await context.with(request, () => bot.send());
    await bot.replies();

    expect(paths()).toEqual(['intake:accepted', 'intake:accepted > attempt:done']);
    expect(named('intake')[0].links).toMatchObject([{ context: FOREIGN }]);
    expect(seen).toEqual([undefined]);
  });

  it.each([
    ['an SDK', { tracerProvider }],
    ['no SDK', {}],
  ])('keeps no traceparent that was in meta before, with %s', async (_, options) => {
    const ctx = intakeContext({ meta: { traceparent: `00-${FOREIGN.traceId}-${FOREIGN.spanId}-01` } });
    await runStep(tracing(options), ctx);

    expect(JSON.stringify(ctx.meta)).not.toContain(FOREIGN.traceId);
  });

  it.each([7, 'x', `00-${'0'.repeat(32)}-${FOREIGN.spanId}-01`, [`00-${FOREIGN.traceId}-${FOREIGN.spanId}-01`]])(
    'starts a new trace for the stored traceparent %j',
    async (traceparent) => {
      await runStep(tracing({ tracerProvider }), executionContext({ meta: { traceparent } }));

      expect(paths()).toEqual(['attempt:done']);
    },
  );
});

it('samples a message as a whole', async () => {
  const bot = traced(echo);
  bot.channel.intake.replace(
    'tracing',
    tracing({ tracerProvider: new BasicTracerProvider({ sampler: new AlwaysOffSampler() }) }),
  );
  await bot.send();

  expect(await bot.replies()).toEqual(['hello']);
  expect(spans()).toEqual([]);
});

it.each([
  ['failed', new Error('down'), SpanStatusCode.ERROR],
  ['refused', new ValidationError('no'), SpanStatusCode.UNSET],
])('marks a message that is %s', async (status, error, code) => {
  await runStep(tracing({ tracerProvider }), intakeContext(), (ctx) => (ctx.outcome = { status, error }));

  expect(spans()).toMatchObject([
    { attributes: { 'chatlane.outcome': status, 'error.type': error.name }, status: { code } },
  ]);
});

it('marks a send that fails, and the run that fails with it', async () => {
  const bot = traced(echo, {}, { maxAttempts: 1 });
  bot.adapter.fail(1, Object.assign(new Error('no'), { status: 403 }));
  await bot.send();
  await bot.replies();

  expect(paths()).toContain('intake:accepted > attempt:failed > send:failed');
});

it.each(['onStart', 'onEnd'])('answers once, and reports, when the SDK throws in %s', async (hook) => {
  const processor = { onStart() {}, onEnd() {}, [hook]: () => expect.unreachable() };
  const bot = traced(echo, { tracerProvider: new BasicTracerProvider({ spanProcessors: [processor] }) });

  expect((await bot.send()).status).toBe(200);
  expect(await bot.replies()).toEqual(['hello']);
  expect(new Set(bot.errors.map(({ message }) => message))).toEqual(new Set(['Telemetry could not be recorded.']));
});

it('uses the global provider, even one that is registered later', async () => {
  const bot = traced(echo, { tracerProvider: undefined });
  await bot.send();
  expect(await bot.replies()).toEqual(['hello']);
  trace.setGlobalTracerProvider(tracerProvider);
  onTestFinished(() => trace.disable());
  await bot.send();
  await bot.replies();

  expect(spans()).toHaveLength(3);
});

it('refuses an unknown option', () => expect(() => tracing({ tracer: {} })).toThrow(/tracer/));
