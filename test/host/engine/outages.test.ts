import { ChatError, replyOnFailure, splitText } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { expect, it, vi } from 'vitest';
import { throwing } from '../../support/channel.js';
import { agentThat, DAY, echo, startRig, until } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';
import { describeEachStore } from '../support/stores.js';
import { playOut } from '../support/time.js';

const HOUR = DAY / 24;
const away = Object.assign(new Error('Away.'), { status: 503 });
const limited = (retryAfterMs: number) => new ChatError('chat_request', 'Too many.', { retryable: true, retryAfterMs });
const inMemory = () => {
  const store = createMemoryStore();
  return () => store;
};

describeEachStore((newDatabase) => {
  it('spends no attempt on an outage, across restarts, and holds no worker meanwhile', async () => {
    const errors = [...Array(6).fill(away), ...Array(4).fill(new Error('Broken.'))];
    const agent = agentThat((text, { reply }) =>
      text === 'first' && errors.length ? throwing(errors.shift())() : reply(text),
    );
    const rig = await startRig(newDatabase(), { agents: [agent], concurrency: 1 });
    await rig.send('first');
    await rig.send('second');
    await rig.send({ text: 'elsewhere', threadId: 'test:direct-2' });
    for (let attempts = 1; attempts <= 10; attempts++) {
      await rig.backingOff(attempts);
      // Time passes while it is stopped, so that each start makes one attempt.
      await rig.engine.stop();
      await rig.clock.advance(60_000);
      await rig.engine.start();
    }
    await rig.engine.idle();

    expect([rig.texts(), rig.errors]).toEqual([['elsewhere', 'first', 'second'], []]);
  });

  it("waits out a minute's outage with maxAttempts: 3 and no outageMs", async () => {
    const rig = await startRig(newDatabase(), { agents: [echo], maxAttempts: 3 });
    rig.adapter.fail(Infinity, away);
    await rig.send('hello');
    for (let attempts = 1; attempts <= 4; attempts++) {
      await until(async () => (await rig.engine.runs.list())[0]!.attempts === attempts);
      expect(await rig.statuses()).toEqual(['queued']);
      // Time passes while it is stopped, so that each start makes one attempt.
      await rig.engine.stop();
      await rig.clock.advance(15_000);
      if (attempts === 4) rig.adapter.fail(0);
      await rig.engine.start();
    }
    await rig.engine.idle();

    expect(await rig.engine.runs.list()).toMatchObject([{ status: 'done', attempts: 5 }]);
    expect([rig.texts(), rig.errors]).toEqual([['hello'], []]);
  });
});

it('tries at least once a minute, gives up after outageMs, and starts afresh when retried', async () => {
  const triedAt: number[] = [];
  const agent = agentThat(() => triedAt.push(rig.clock.now()) && throwing(away)());
  const rig = await startRig(inMemory(), { agents: [agent] });
  await rig.send();
  await playOut(rig, { stepMs: 10_000 });

  const gaps = triedAt.slice(1).map((at, index) => at - triedAt[index]!);
  expect(Math.max(...gaps)).toBeLessThanOrEqual(60_000);
  expect(new Set(gaps).size).toBeGreaterThan(gaps.length / 2);
  expect(triedAt.at(-1)! - triedAt[0]!).toBe(HOUR);
  expect(rig.errors).toMatchObject([{ cause: away }]);

  await rig.engine.runs.retry((await rig.engine.runs.list())[0]!.id);
  await playOut(rig, { ms: 60_000 });
  expect(await rig.statuses()).toEqual(['queued']);
});

it.each([
  [{ maxAttempts: 2 }, 'done'],
  [{ maxAttempts: 2, outageMs: HOUR }, 'done'],
  [{ maxAttempts: 2, outageMs: 1000 }, 'failed'],
])('with %j, three outages leave a run %s', async (options, status) => {
  const rig = await startRig(inMemory(), { agents: [echo], ...options });
  rig.adapter.fail(3, away);
  await rig.send();
  await playOut(rig);

  expect(await rig.statuses()).toEqual([status]);
});

it.each([{}, { outageMs: 15_000 }, { maxAttempts: 3 }])(
  'sends eight parts with a 429 after each, with %j',
  async (options) => {
    const rig = await startRig(inMemory(), {
      agents: [agentThat((_, { reply }) => reply('x'.repeat(8 * 4096)))],
      edit: ({ outbound }) =>
        outbound.use(splitText()).use(async (_, next) => {
          const before = rig.adapter.posts.length;
          await next();
          if (rig.adapter.posts.length > before) rig.adapter.fail(1, limited(10_000));
        }),
      ...options,
    });
    await rig.send();
    await playOut(rig);

    expect([rig.texts().length, await rig.statuses()]).toEqual([8, ['done']]);
  },
);

it('answers 600 chats on a platform that takes 30 a second, and does not storm it', async () => {
  const perSecond = new Map<number, number>();
  const rig = await startRig(inMemory(), {
    agents: [echo],
    edit: ({ outbound }) =>
      outbound.use(({ clock }, next) => {
        const second = Math.floor(clock.now() / 1000);
        perSecond.set(second, (perSecond.get(second) ?? 0) + 1);
        if (perSecond.get(second)! > 30) throw limited(1000);
        return next();
      }),
  });
  await Promise.all(Array.from({ length: 600 }, (_, chat) => rig.send({ threadId: `test:direct-${chat}` })));
  await playOut(rig);

  const [first, ...later] = perSecond.values();
  expect([rig.texts().length, rig.errors, first]).toEqual([600, [], 600]);
  expect(Math.max(...later)).toBeLessThan(150);
  expect(later.reduce((sum, tries) => sum + tries)).toBeLessThan(2 * 570);
});

it.each([
  [2 * DAY, 'queued', 'told to wait 86400000 ms'],
  [undefined, 'failed', 'failed'],
])('reports a wait of a day, and sits it out only within outageMs (%s)', async (outageMs, status, report) => {
  const rig = await startRig(inMemory(), { agents: [echo], outageMs });
  rig.adapter.fail(1, limited(DAY));
  await rig.send();
  await playOut(rig, { ms: 1000 });

  expect(await rig.statuses()).toEqual([status]);
  expect(rig.errors).toMatchObject([{ message: expect.stringContaining(report) }]);
});

it("reports a run's first timeout, and then its failure", async () => {
  const rig = await startRig(inMemory(), { agents: [agentThat(() => new Promise(() => {}))], runTimeoutMs: 1000 });
  await rig.send();
  await rig.advance(60_000);

  expect(rig.errors.map(({ message }) => /tried again|failed/.exec(message)?.[0])).toEqual(['tried again', 'failed']);
});

it('says once a chat that an answer is delayed, after 30 s and again in the next outage', async () => {
  const run = vi.fn(throwing(away)) as any;
  const agents = ['one', 'two'].map((name) => agentThat(run, { name }));
  const rig = await startStacked(inMemory(), { agents }, (execution) =>
    execution.use(replyOnFailure('Sorry.', { delayed: 'Bear with me.' })),
  );
  for (const told of [1, 2]) {
    run.mockImplementation(throwing(away));
    await Promise.all([rig.send(), rig.send()]);
    await playOut(rig, { ms: 29_000 });
    expect(rig.texts()).toHaveLength(told - 1);
    await playOut(rig, { ms: 200_000, stepMs: 10_000 });
    run.mockImplementation(() => {});
    await playOut(rig);
    expect(rig.texts()).toEqual(Array(told).fill('Bear with me.'));
  }
});

it('waits for a platform that is away when a failure is to be told', async () => {
  const agents = [agentThat(throwing(Object.assign(new Error('No credit.'), { retryable: false })))];
  const rig = await startStacked(inMemory(), { agents }, (execution) => execution.use(replyOnFailure('Sorry.')));
  rig.adapter.fail(7, away);
  await rig.send();
  await playOut(rig);

  expect(rig.texts()).toEqual(['Sorry.']);
  expect(rig.errors).toMatchObject([{ cause: { message: 'No credit.' } }]);
});
