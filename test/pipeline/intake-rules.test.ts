import { ValidationError } from 'chatlane';
import { describe, expect, it, vi } from 'vitest';
import { gate, startedChannel, throwing } from '../support/channel.js';

/** A channel whose outermost step records each outcome. */
async function observed(edit, options = {}) {
  const outcomes = [];
  const record = async (ctx, next) => {
    await next();
    outcomes.push(ctx.outcome);
  };
  return { outcomes, ...(await startedChannel({ ...options, edit: ({ intake }) => edit(intake.use(record)) })) };
}

it('runs steps down and back up, around the defaults', async () => {
  const trace = [];
  const traced = (name) => async (ctx, next) => {
    trace.push(`${name} in: ${ctx.outcome?.status}`);
    await next();
    trace.push(`${name} out: ${ctx.outcome.status}`);
  };
  const { deliver } = await observed((intake) =>
    intake.after('dispatchWithRetry', traced('last')).use(traced('first')),
  );
  await deliver();

  expect(trace).toEqual(['first in: undefined', 'last in: accepted', 'last out: accepted', 'first out: accepted']);
});

it('shows a stranger to a step from use, and not to one after allowMessage', async () => {
  const inner = vi.fn();
  const { deliver, outcomes } = await observed((intake) => intake.after('allowMessage', inner), {
    allowMessage: () => false,
  });
  await deliver();

  expect(outcomes).toEqual([{ status: 'skipped', reason: 'not allowed' }]);
  expect(inner).not.toHaveBeenCalled();
});

it("gives each message its own state, and the agents a step's edits", async () => {
  const { deliver, host } = await observed((intake) =>
    intake
      .use((ctx, next) => {
        ctx.state.visits = (ctx.state.visits ?? 0) + 1;
        return next();
      })
      .after('checkText', (ctx, next) => {
        ctx.payload.message.text += ` ${ctx.state.visits}`;
        return next();
      }),
  );
  await deliver('a', 'b');

  expect(host.runs.map(({ input }) => input.message.text)).toEqual(['a 1', 'b 1']);
});

describe('a step that does not call next()', () => {
  it('skips the message, under its own name', async () => {
    const { deliver, outcomes, host, errors } = await observed((intake) => intake.use(() => {}, 'closed'));

    expect(await deliver()).toBe(200);
    expect(outcomes).toEqual([{ status: 'skipped', reason: 'closed' }]);
    expect([host.runs, errors]).toEqual([[], []]);
  });

  it.each([
    ['refused', 200],
    ['failed', 503],
  ])('may set the outcome %s, which is reported once', async (status, answer) => {
    const error = new Error('quota');
    const { deliver, errors } = await observed((intake) => intake.use((ctx) => void (ctx.outcome = { status, error })));

    expect(await deliver()).toBe(answer);
    expect(errors).toMatchObject([{ code: 'chat_intake_failed', cause: error }]);
  });
});

describe('a throw', () => {
  it.each([
    [new ValidationError('no'), 'refused', 200],
    [new Error('down'), 'failed', 503],
    ['a string', 'failed', 503],
    [undefined, 'failed', 503],
  ])('of %s leaves the message %s, and does not reach the steps above', async (thrown, status, answer) => {
    const { deliver, outcomes, errors } = await observed((intake) => intake.use(throwing(thrown)));

    expect(await deliver()).toBe(answer);
    expect(outcomes).toEqual([{ status, error: expect.any(Error) }]);
    expect(errors).toHaveLength(1);
  });

  it('after the runs were stored keeps them listed, and the redelivery adds none', async () => {
    const audit = vi.fn().mockRejectedValueOnce(new Error('down'));
    const { deliver, outcomes, host } = await observed((intake) => intake.after('dispatchWithRetry', audit));

    expect([await deliver({ id: '1' }), await deliver({ id: '1' })]).toEqual([503, 200]);
    expect(outcomes[0]).toMatchObject({ status: 'failed', runs: [{ runId: 'run-1' }] });
    expect(host.runs).toHaveLength(1);
  });
});

describe('when the store fails', () => {
  it.each([
    ['does not await next()', (_, next) => void next()],
    ['races next()', (_, next) => Promise.race([next(), Promise.resolve()])],
    ['catches everything', (_, next) => next().catch(() => {})],
    ['refuses on the way up', (_, next) => next().then(throwing(new ValidationError('no')))],
    ['refuses without waiting', (_, next) => Promise.all([next(), Promise.reject(new ValidationError('no'))])],
    ['clears the outcome', (ctx, next) => next().then(() => void (ctx.outcome = undefined))],
  ])('a step that %s still gets 503', async (_, step) => {
    const { deliver, host, errors } = await observed((intake) => intake.use(step));
    host.fail(Infinity);

    expect(await deliver()).toBe(503);
    expect(errors).toMatchObject([{ code: 'chat_intake_failed' }]);
  });

  it('a step that assigns an outcome overrides the failure', async () => {
    const { deliver, host, errors } = await observed((intake) =>
      intake.use(async (ctx, next) => {
        await next();
        ctx.outcome = { status: 'skipped', reason: 'kept elsewhere' };
      }),
    );
    host.fail(Infinity);

    expect(await deliver()).toBe(200);
    expect(errors).toEqual([]);
  });
});

it('ignores a next() that comes after its step returned, and names the step', async () => {
  const later = gate();
  const { deliver, host, errors, clock } = await observed((intake) =>
    intake.use((_, next) => void later.opened.then(next), 'tardy'),
  );
  await deliver();
  later.open();
  await clock.advance(0);

  expect(host.runs).toEqual([]);
  expect(errors).toMatchObject([{ message: expect.stringContaining('"tardy" called next() after it had returned') }]);
});

it('ignores a second next(), and names the step', async () => {
  const { deliver, outcomes, errors } = await observed((intake) => intake.use((_, next) => next().then(next), 'eager'));

  expect(await deliver()).toBe(200);
  expect(outcomes).toMatchObject([{ status: 'accepted', runs: [{ deduplicated: false }] }]);
  expect(errors).toMatchObject([{ message: expect.stringContaining('"eager" called next() twice') }]);
});

it('passes ctx.report to onError, and keeps the outcome', async () => {
  const error = new Error('metrics down');
  const { deliver, errors } = await observed((intake) => intake.use((ctx, next) => ctx.report(error) ?? next()));

  expect(await deliver()).toBe(200);
  expect(errors).toEqual([error]);
});

it('lets no sender in because a step in front of allowMessage calls next() again', async () => {
  const seen = [];
  function eager(ctx, next) {
    const later = next();
    void next();
    seen.push(ctx.allowed);
    return later;
  }
  const { deliver } = await observed((intake) => intake.use(eager), { allowMessage: async () => false });
  await deliver();

  expect(seen).toEqual([false]);
});

it('fails a message whose outcome a step clears before it hands back the promise of next()', async () => {
  function clear(ctx, next) {
    const later = next();
    ctx.outcome = undefined;
    return later;
  }
  const { deliver, outcomes } = await observed((intake) => intake.remove('dispatchWithRetry').use(clear));

  expect(await deliver()).toBe(503);
  expect(outcomes).toMatchObject([{ status: 'failed' }]);
});
