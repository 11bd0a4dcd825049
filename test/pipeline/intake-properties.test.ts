import { chat, ValidationError } from 'chatlane';
import { createTestHost } from 'chatlane/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { testChannel } from '../support/channel.js';

const wait = (clock, ms) => new Promise<void>((resolve) => clock.setTimeout(resolve, ms));

// Everything but assigning an outcome, which is the one way to override a failure.
const goingOn = {
  forgetsAwait: (_, next) => void next(),
  racesNext: (ctx, next) => Promise.race([next(), wait(ctx.clock, 10)]),
  swallows: (_, next) => next().catch(() => {}),
  callsTwice: (_, next) => Promise.all([next(), next()]),
  isSlow: (ctx, next) => wait(ctx.clock, 700).then(next),
  editsPayload(ctx, next) {
    ctx.payload.message.id = String(ctx.clock.now());
    return next();
  },
  forgetsAwaitAndRefuses(_, next) {
    void next();
    throw new ValidationError('no');
  },
  async refusesAfter(_, next) {
    await next();
    throw new ValidationError('no');
  },
  async throwsAfter(_, next) {
    await next();
    throw new Error('bug');
  },
  async clearsOutcome(ctx, next) {
    await next();
    ctx.outcome = undefined;
  },
};
const stopping = {
  stops() {},
  callsLate: (ctx, next) => void wait(ctx.clock, 10).then(next),
  throws: () => Promise.reject('no Error'),
  refuses: () => Promise.reject(new ValidationError('no')),
};
const behaviours = { ...goingOn, ...stopping };

const scenarios = fc.record({
  steps: fc.array(
    fc.record({
      behaviour: fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...Object.keys(goingOn)) },
        { weight: 1, arbitrary: fc.constantFrom(...Object.keys(stopping)) },
      ),
      after: fc.constantFrom(undefined, 'skipSelf', 'allowMessage', 'resolveInvoker', 'dispatchWithRetry'),
    }),
    { maxLength: 4 },
  ),
  agents: fc.subarray(['a', 'b', 'c'], { minLength: 1 }),
  writes: fc.array(
    fc.record({ result: fc.constantFrom('fails', 'fails', 'fails', 'storesThenFails', 'stores'), ms: fc.nat(400) }),
    { maxLength: 20, size: 'max' },
  ),
  // Few ids and short gaps, so that redeliveries overlap the first attempt.
  deliveries: fc.array(fc.record({ id: fc.constantFrom('1', '2'), gapMs: fc.nat(2500) }), {
    minLength: 1,
    maxLength: 4,
  }),
});

async function play({ steps, agents, writes, deliveries }) {
  const { channel, adapter } = testChannel({ webhookTimeoutMs: 120_000 });
  const store = createTestHost({ agents: agents.map((name) => ({ name, channels: [chat.on()] })) });
  const { clock } = store;
  // Each delivery's text is "<id>/<its number>".
  const storedAgents = (id) =>
    store.runs.filter((run) => run.input.message.text.startsWith(id)).map((run) => run.agent);
  const records = deliveries.map(({ id }) => ({ id, reachedDispatch: false, confirmed: [], seen: [] }));
  const recordOf = ({ message }) => records[message.text.split('/')[1]];
  const script = [...writes];

  channel.intake.before('dispatchWithRetry', (ctx, next) => {
    recordOf(ctx.incoming).reachedDispatch = true;
    return next();
  });
  channel.intake.use(async (ctx, next) => {
    await next();
    recordOf(ctx.incoming).seen.push(ctx.outcome?.status);
  });
  for (const { behaviour, after } of steps) {
    if (after) channel.intake.after(after, behaviours[behaviour]);
    else channel.intake.use(behaviours[behaviour]);
  }
  await channel.start({
    ...store,
    async dispatch(run) {
      const { result, ms } = script.shift() ?? { result: 'stores', ms: 1 };
      await wait(clock, ms);
      const stored = result === 'fails' ? undefined : await store.dispatch(run);
      if (result !== 'stores') throw new Error('store down');
      recordOf(run.input).confirmed.push(run.agent);
      return stored;
    },
  });

  const answers = [];
  for (const [index, { id, gapMs }] of deliveries.entries()) {
    const answer = channel.in(adapter.request({ id, text: `${id}/${index}` }));
    records[index].overlaps = records.slice(0, index).some((other) => other.id === id && !other.status);
    answers.push(
      answer.then(({ status }) => Object.assign(records[index], { status, storedAtAnswer: storedAgents(id) })),
    );
    await clock.advance(gapMs);
  }
  await clock.advance(60_000);
  await Promise.all(answers);
  await channel.stop();
  return records.map((record) => ({ ...record, storedAtEnd: storedAgents(record.id) }));
}

it('answers no 2xx before the runs are stored, and gives no agent a second run', async () => {
  const reached = { acknowledged: 0, unstored: 0, partlyStored: 0, overlapping: 0, stoppedEarly: 0 };

  await fc.assert(
    fc.asyncProperty(scenarios, async (scenario) => {
      for (const record of await play(scenario)) {
        const { status, reachedDispatch, storedAtAnswer, storedAtEnd, confirmed } = record;
        expect([200, 503]).toContain(status);
        if (reachedDispatch && status === 200) expect(storedAtAnswer.toSorted()).toEqual(scenario.agents);
        expect(storedAtEnd).toEqual([...new Set(storedAtEnd)]);
        expect(confirmed).toEqual([...new Set(confirmed)]);
        // The outermost step's next() neither threw nor came back without an outcome.
        expect(record.seen).toEqual([expect.stringMatching(status === 503 ? /failed/ : /accepted|skipped|refused/)]);

        if (!reachedDispatch) reached.stoppedEarly++;
        else if (status === 200) reached.acknowledged++;
        else if (storedAtAnswer.length === 0) reached.unstored++;
        else if (storedAtAnswer.length < scenario.agents.length) reached.partlyStored++;
        if (reachedDispatch && record.overlaps) reached.overlapping++;
      }
    }),
    { seed: 20_300_101, numRuns: 400 },
  );

  for (const [kind, count] of Object.entries(reached)) expect(count, kind).toBeGreaterThan(20);
});
