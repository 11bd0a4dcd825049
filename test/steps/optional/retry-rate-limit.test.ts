import { getEventListeners } from 'node:events';
import { ChatError, InvalidAgentDefinitionError, type OutboundContext, retryRateLimit } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

const failure = (options: ConstructorParameters<typeof ChatError>[2]) =>
  new ChatError('chat_request', 'A send failed.', { retryable: true, mayBeDelivered: false, ...options });

/** Runs the step over a platform that answers with `errors` in turn. `tries` has the time of each. */
function start(errors: Error[], options: { maxWaitMs?: number } = {}, signals = {}) {
  const tries: number[] = [];
  const post = async () => {
    const error = errors[tries.push(ctx.clock.now() - startedAt) - 1];
    if (error) throw error;
  };
  const ctx = outboundContext({ send: post, ...signals });
  const startedAt: number = ctx.clock.now();
  const result = runStep(retryRateLimit(options), ctx, post).then(
    () => 'sent',
    (error: unknown) => error,
  );
  return { ctx, tries, result };
}

it('sends again after the delay that the platform asked for', async () => {
  const { ctx, tries, result } = start([failure({ retryAfterMs: 3000 }), failure({ retryAfterMs: 500 })]);
  await ctx.clock.advance(60_000);

  expect(await result).toBe('sent');
  expect(tries).toEqual([0, 3000, 3500]);
  expect([ctx.signal, ctx.stopping].flatMap((signal) => getEventListeners(signal, 'abort'))).toEqual([]);
});

it.each([
  ['a delay above maxWaitMs', failure({ retryAfterMs: 40_000 })],
  ['a delay that is no number', failure({ retryAfterMs: Number.NaN })],
  ['what may be delivered', failure({ retryAfterMs: 1000, mayBeDelivered: true })],
  ['what cannot succeed', failure({ retryAfterMs: 1000, retryable: false })],
  ['a failure that is no rate limit', failure({})],
  ['an error of another kind', Object.assign(new Error('no'), { retryAfterMs: 1000 })],
])('passes on %s at once', async (_, error) => {
  const { tries, result } = start([error]);

  expect(await result).toBe(error);
  expect(tries).toEqual([0]);
});

it.each([
  ['keeps asking for a delay', { retryAfterMs: 4000 }, 8000, [0, 4000, 8000]],
  ['keeps asking for none', { retryAfterMs: 0 }, 1000, [0, 100, 300, 600, 1000]],
  ['names no delay', { cause: { code: 'RATE_LIMITED' } }, undefined, [0, 1000, 3000, 7000, 15_000]],
  ['gives only a status', { cause: { status: 429 } }, 3000, [0, 1000, 3000]],
])('waits at most maxWaitMs in all when the platform %s', async (_, answer, maxWaitMs, expected) => {
  const errors = Array.from({ length: 100 }, () => failure(answer));
  const { ctx, tries, result } = start(errors, { maxWaitMs });
  await ctx.clock.advance(3_600_000);

  expect(tries).toEqual(expected);
  expect(await result).toBe(errors[expected.length - 1]);
});

it.each([
  ['signal', 0],
  ['signal', 1000],
  ['stopping', 0],
  ['stopping', 1000],
])("ends with the platform's error when %s aborts after %i ms", async (name, afterMs) => {
  const error = failure({ retryAfterMs: 5000 });
  const controller = new AbortController();
  const { ctx, tries, result } = start([error], {}, { [name]: controller.signal });
  if (afterMs) await ctx.clock.advance(afterMs);
  controller.abort();

  expect(await result).toBe(error);
  expect(tries).toEqual([0]);
  expect(ctx.clock.pending).toBe(0);
});

it("does not pile up a later step's edits", async () => {
  const ctx = outboundContext({ message: { body: 'hi' } });
  const signAndFail = (ctx: OutboundContext) => {
    ctx.message.body += ' (bot)';
    Object.assign(ctx.state, { signed: true });
    throw failure({ retryAfterMs: 1000 });
  };
  await Promise.all([runStep(retryRateLimit(), ctx, signAndFail), ctx.clock.advance(1000)]);

  expect(ctx.sends).toMatchObject([{ key: 'key-1', body: 'hi' }]);
  expect(ctx.state).toEqual({});
});

it.each([-1, Infinity, 2 ** 31])('refuses a maxWaitMs of %d', (maxWaitMs) => {
  expect(() => retryRateLimit({ maxWaitMs })).toThrow(InvalidAgentDefinitionError);
});
