import { SpanStatusCode } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { intakeContext, outboundContext, runStep } from 'chatlane/testing';
import { beforeEach, expect, it } from 'vitest';
import { traceIntake, traceOutbound } from './tracing.js';

const exporter = new InMemorySpanExporter();
const tracer = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).getTracer('test');
const spans = () => exporter.getFinishedSpans().map(({ name, attributes, status }) => [name, attributes, status.code]);
const where = { 'chat.channel': 'chat', 'chat.adapter': 'test' };

beforeEach(() => exporter.reset());

it('records each message with its outcome', async () => {
  const [stored, lost] = [intakeContext(), intakeContext()];
  await runStep(traceIntake(tracer), stored, (ctx) => (ctx.outcome = { status: 'accepted', runs: [] }));
  await runStep(traceIntake(tracer), lost, (ctx) => (ctx.outcome = { status: 'failed', error: new Error('down') }));

  expect(spans()).toEqual([
    ['chat intake', { ...where, 'chat.outcome': 'accepted' }, SpanStatusCode.UNSET],
    ['chat intake', { ...where, 'chat.outcome': 'failed' }, SpanStatusCode.ERROR],
  ]);
});

it('records each send, and passes on the error of one that failed', async () => {
  const error = new Error('down');
  await runStep(traceOutbound(tracer), outboundContext());
  await expect(runStep(traceOutbound(tracer), outboundContext(), () => Promise.reject(error))).rejects.toBe(error);

  expect(spans()).toEqual([
    ['chat send', where, SpanStatusCode.UNSET],
    ['chat send', where, SpanStatusCode.ERROR],
  ]);
});
