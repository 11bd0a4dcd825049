import { type BatchObservableCallback, type Meter, type MeterProvider, metrics } from '@opentelemetry/api';
import { z } from 'zod';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import { checkOptions } from '../core/options.js';
import type { ExecutionContext, ExecutionMiddleware } from '../pipeline/execution-context.js';
import type { Stack } from '../pipeline/stack.js';
import { attemptOutcome, type Failure, harmlessly, observe, SCOPE } from './observe.js';

const STATUSES = ['queued', 'running', 'waiting', 'failed'] as const;
/** The SDK's own buckets are meant for milliseconds. */
const SECONDS = {
  unit: 's',
  advice: { explicitBucketBoundaries: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300, 900, 3600] },
};

/** What is read of an `Engine`. */
interface Measured {
  readonly execution: Pick<Stack<ExecutionContext>, 'names'> & { use(step: ExecutionMiddleware): unknown };
  stats(): Promise<Record<(typeof STATUSES)[number] | 'oldestQueuedMs', number>>;
}

const optionsSchema = z.strictObject({ meterProvider: z.object({ getMeter: z.function() }).optional() });

/**
 * Records an engine's queues, outcomes, durations and tokens as OpenTelemetry metrics. Call it before `start()`.
 * The function that it returns ends the reading of the queues.
 *
 * @example instrument(bot.engine);
 */
export function instrument(engine: Measured, options: { meterProvider?: MeterProvider } = {}): () => void {
  checkOptions('instrument', optionsSchema, options);
  if (typeof engine?.stats !== 'function') {
    throw new InvalidAgentDefinitionError('instrument takes an engine. For a bot, pass bot.engine.');
  }
  if (engine.execution.names.includes('instrument')) {
    throw new InvalidAgentDefinitionError('instrument was already called for this engine, and would count twice.');
  }
  const meter = (options.meterProvider ?? metrics).getMeter(SCOPE);
  engine.execution.use(measureAttempts(meter));
  return watchQueues(meter, engine);
}

function measureAttempts(meter: Meter): ExecutionMiddleware {
  const attempts = meter.createCounter('chatlane.attempts', { description: 'Attempts at runs, by how they ended.' });
  const tokens = meter.createCounter('chatlane.tokens', { description: 'Tokens that models read and wrote.' });
  const attemptTime = meter.createHistogram('chatlane.attempt.duration', {
    description: 'Seconds that an attempt took.',
    ...SECONDS,
  });
  const runTime = meter.createHistogram('chatlane.run.duration', {
    description: 'Seconds from storing a run to its end, with all waits and retries.',
    ...SECONDS,
  });

  function record(ctx: ExecutionContext, startedAt: number, failure: Failure): void {
    const { agent, usage, clock } = ctx;
    // Another machine's clock may have stamped the run.
    const secondsSince = (time: number) => Math.max(0, clock.now() - time) / 1000;
    const outcome = attemptOutcome(ctx, failure);
    const attributes = { agent, outcome };
    attempts.add(1, attributes);
    attemptTime.record(secondsSince(startedAt), attributes);
    if (outcome !== 'retrying' && outcome !== 'waiting') runTime.record(secondsSince(ctx.receivedAt), attributes);
    if (!usage) return;
    tokens.add(usage.inputTokens, { agent, type: 'input' });
    tokens.add(usage.outputTokens, { agent, type: 'output' });
  }

  return function instrument(ctx, next) {
    const startedAt = ctx.clock.now();
    return observe(next, (failure) => harmlessly(ctx, () => record(ctx, startedAt, failure)));
  };
}

function watchQueues(meter: Meter, engine: Measured): () => void {
  const runs = meter.createObservableGauge('chatlane.runs', { description: 'Runs in the store, by status.' });
  const oldest = meter.createObservableGauge('chatlane.queue.age', {
    description: 'Seconds that the oldest queued run has waited.',
    unit: 's',
  });
  const read: BatchObservableCallback = async (result) => {
    const stats = await engine.stats();
    for (const status of STATUSES) result.observe(runs, stats[status], { status });
    result.observe(oldest, stats.oldestQueuedMs / 1000);
  };
  meter.addBatchObservableCallback(read, [runs, oldest]);
  return () => meter.removeBatchObservableCallback(read, [runs, oldest]);
}
