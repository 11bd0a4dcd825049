import { ChatError, chat, dispatchWithRetry, ValidationError } from 'chatlane';
import { createTestHost, intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

/** A context with one agent per key of `faults`, whose dispatches throw the listed errors in turn. */
function withAgents(faults, options = {}) {
  const store = createTestHost({ agents: Object.keys(faults).map((name) => ({ name, channels: [chat.on()] })) });
  const start = store.clock.now();
  const attempts = [];
  const dispatch = async (run) => {
    attempts.push(`${run.agent}@${store.clock.now() - start}`);
    if (faults[run.agent].length > 0) throw faults[run.agent].shift();
    return store.dispatch(run);
  };
  return { ctx: intakeContext({ ...options, host: { ...store, dispatch } }), attempts };
}

async function runToEnd(ctx, options?) {
  const [result] = await Promise.all([runStep(dispatchWithRetry(options), ctx), ctx.clock.advance(60_000)]);
  return result;
}

const down = new Error('store down');
const denied = new ValidationError('denied');

it('stores one run per agent, and only then goes on', async () => {
  const { ctx } = withAgents({ a: [], b: [] });
  let seen;
  await runStep(dispatchWithRetry(), ctx, () => (seen = ctx.outcome));

  expect(seen).toEqual({
    status: 'accepted',
    runs: [
      { agent: 'a', runId: 'run-1', deduplicated: false },
      { agent: 'b', runId: 'run-2', deduplicated: false },
    ],
  });
});

it('accepts a redelivery as deduplicated', async () => {
  const host = createTestHost();
  await runToEnd(intakeContext({ host }));
  const again = intakeContext({ host });
  await runToEnd(again);

  expect(again.outcome).toEqual({ status: 'accepted', runs: [{ agent: 'agent', runId: 'run-1', deduplicated: true }] });
});

it('skips a message that nobody subscribes to', async () => {
  const ctx = intakeContext({ event: 'message' });

  expect(await runToEnd(ctx)).toEqual({ calledNext: false });
  expect(ctx.outcome).toEqual({ status: 'skipped', reason: 'no subscriber' });
});

it('retries after 1 s and then 2 s, and only the agent that failed', async () => {
  const { ctx, attempts } = withAgents({ a: [], b: [down, down] });
  await runToEnd(ctx);

  expect(attempts).toEqual(['a@0', 'b@0', 'b@1000', 'b@3000']);
  expect(ctx.outcome.status).toBe('accepted');
});

it('fails after the third attempt, and leaves the reporting to the channel', async () => {
  const { ctx, attempts } = withAgents({ a: [], b: [down, down, down] });

  expect(await runToEnd(ctx)).toEqual({ calledNext: false });
  expect(attempts).toHaveLength(4);
  expect(ctx.outcome).toMatchObject({ status: 'failed', runs: [{ agent: 'a' }], error: expect.any(ChatError) });
  expect(ctx.outcome.error).toMatchObject({
    code: 'chat_intake_failed',
    message: 'Channel "chat", adapter "test": a message could not be stored for agent "b".',
    cause: down,
  });
  expect(ctx.reported).toEqual([]);
});

it.each([
  [[], ['a@0']],
  [
    [5, 10, 20],
    ['a@0', 'a@5', 'a@15', 'a@35'],
  ],
])('follows delaysMs %j', async (delaysMs, expected) => {
  const { ctx, attempts } = withAgents({ a: Array(9).fill(down) });
  await runToEnd(ctx, { delaysMs });

  expect(attempts).toEqual(expected);
});

it('does not retry a refusal, which wins over an acceptance', async () => {
  const { ctx, attempts } = withAgents({ a: [denied], b: [] });
  await runToEnd(ctx);

  expect(attempts).toEqual(['a@0', 'b@0']);
  expect(ctx.outcome).toMatchObject({ status: 'refused', runs: [{ agent: 'b' }], error: { cause: denied } });
});

it('lets a failure win over a refusal', async () => {
  const { ctx } = withAgents({ a: [denied], b: [down, down, down] });
  await runToEnd(ctx);

  expect(ctx.outcome).toMatchObject({ status: 'failed', runs: [], error: { cause: down } });
});

it('gives up its wait when the signal aborts', async () => {
  const stop = new AbortController();
  const { ctx, attempts } = withAgents({ a: [down] }, { signal: stop.signal });
  const running = runStep(dispatchWithRetry(), ctx);
  await ctx.clock.advance(999);
  stop.abort();
  await running;

  expect(attempts).toEqual(['a@0']);
  expect(ctx.outcome.status).toBe('failed');
  expect(ctx.clock.pending).toBe(0);
});

it.each([{ delaysMs: [-1] }, { account: '' }, { platform: 5 }, { delays: [] }])(
  'names the wrong option in %j',
  (bad) => {
    expect(() => dispatchWithRetry(bad)).toThrow(`"${Object.keys(bad)[0]}`);
  },
);
