import { compose, logger, replyOnFailure, ValidationError, when } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { describe, expect, it, vi } from 'vitest';
import { gate, throwing } from '../../support/channel.js';
import { memoryDatabase } from '../support/driver.js';
import { agentThat, source, startRig, until } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';
import { describeEachStore } from '../support/stores.js';

const echo = agentThat((text, context) => context.reply(text));
const conversations = { authorize: () => true };
const never = () => new Promise<void>(() => {});
const inMemory = () => {
  const store = createMemoryStore();
  return () => store;
};

describeEachStore((newDatabase) => {
  it('ends a run as skipped, and remembers its message only if the step went on', async () => {
    const agent = agentThat(
      (_, { history, reply }) => reply(`[${history.map(({ content }) => content as string).join()}]`),
      {
        conversation: true,
      },
    );
    const rig = await startStacked(newDatabase(), { agents: [agent], conversations }, (execution) =>
      execution.use(async function doorman(ctx, next) {
        if (ctx.input.message.text === 'noted') ctx.skipped = 'small talk';
        if (ctx.input.message.text !== 'barred') await next();
      }),
    );
    await rig.say('barred', 'noted', 'hello');

    expect((await rig.engine.runs.list()).map(({ status, skipped }) => [status, skipped])).toEqual([
      ['done', 'doorman'],
      ['done', 'small talk'],
      ['done', undefined],
    ]);
    expect(rig.texts()).toEqual(['[noted]']);
  });

  it("does not shift the agent's sends when a step is added between two attempts", async () => {
    let broken = true;
    const agent = agentThat(async (_, context) => {
      await context.reply('one');
      if (broken) throw new Error('down');
      await context.reply('two');
    });
    const rig = await startRig(newDatabase(), { agents: [agent] });
    await rig.send();
    await rig.backingOff(1);
    await rig.engine.stop();
    broken = false;
    rig.engine.execution.use(async function greet(ctx, next) {
      await ctx.reply(`attempt ${ctx.attempt}`);
      await next();
    });
    await rig.engine.start();
    await rig.advance(1000);

    expect(rig.texts()).toEqual(['one', 'attempt 2', 'two']);
  });

  it('does the work of once() one time, and counts the sends inside it apart', async () => {
    const results: unknown[] = [];
    const book = vi.fn(() => ({ at: new Date(0) }));
    const agent = agentThat(async (_, { once, reply }) => {
      const booked = await once('book', async () => {
        await reply('booking');
        return book();
      });
      if (results.push(booked) === 1) throw new Error('down');
      await reply('booking');
    });
    const rig = await startRig(newDatabase(), { agents: [agent] });
    await rig.send();
    await rig.backingOff(1);
    await rig.restart();
    await rig.advance(1000);

    expect(book).toHaveBeenCalledOnce();
    expect(results).toEqual(Array(2).fill({ at: '1970-01-01T00:00:00.000Z' }));
    expect(rig.texts()).toEqual(['booking', 'booking']);
  });

  it('stores meta with the run, for the agent and the outbound steps', async () => {
    const seen: unknown[] = [];
    const rig = await startRig(newDatabase(), {
      agents: [agentThat((_, { meta, reply }) => reply(`${meta.tenant as string}`))],
      edit({ intake, outbound }) {
        intake.use((ctx, next) => {
          ctx.meta.tenant = 'acme';
          return next();
        });
        outbound.use(({ meta, runId }, next) => {
          seen.push({ meta, id: runId });
          return next();
        });
      },
    });
    await rig.say('hello');

    expect(rig.texts()).toEqual(['acme']);
    expect(await rig.engine.runs.list()).toMatchObject(seen);
    expect(seen).toEqual([{ id: expect.any(String), meta: { tenant: 'acme' } }]);
  });

  it('apologizes once, after the last attempt', async () => {
    const options = { agents: [agentThat(throwing(new Error('down')))], maxAttempts: 2 };
    const rig = await startStacked(newDatabase(), options, (execution) => execution.use(replyOnFailure('Sorry.')));
    await rig.send();
    await rig.backingOff(1);
    expect(rig.texts()).toEqual([]);
    await rig.advance(1000);

    expect(rig.texts()).toEqual(['Sorry.']);
    expect(await rig.statuses()).toEqual(['failed']);
  });
});

describe('a timeout', () => {
  const limits = { runTimeoutMs: 5000, maxAttempts: 1 };

  it.each([
    ['the agent', agentThat(never), (_, next) => next()],
    ['a step', echo, never],
  ])('in %s reaches the steps above, which can still send', async (_, agent, step) => {
    const rig = await startStacked(inMemory(), { agents: [agent], ...limits }, (execution) =>
      execution.use(replyOnFailure('Sorry.')).use(step),
    );
    await rig.send();
    await rig.advance(5000);

    expect(rig.texts()).toEqual(['Sorry.']);
    expect(await rig.engine.runs.list()).toMatchObject([{ error: expect.stringContaining('runTimeoutMs') }]);
  });

  it('aborts the signal of a copy of the context', async () => {
    const copied = gate<{ signal: AbortSignal }>();
    const agent = agentThat((_, context) => {
      copied.open({ ...context });
      return never();
    });
    const rig = await startRig(inMemory(), { agents: [agent], ...limits });
    await rig.send();
    const { signal } = await copied.opened;
    await rig.advance(5000);

    expect(signal.reason).toMatchObject({ name: 'RunTimeoutError' });
  });

  it('does not count the run as skipped by a step that returns after it was given up', async () => {
    const slow = gate();
    const rig = await startStacked(inMemory(), { agents: [echo], ...limits }, (execution) =>
      execution
        .use(async function forgive(_, next) {
          await next().catch(() => {});
          slow.open();
          await new Promise(setImmediate);
        })
        .use((_, next) => slow.opened.then(next), 'slow'),
    );
    await rig.send();
    await rig.advance(5000);

    expect(await rig.engine.runs.list()).toMatchObject([{ status: 'done' }]);
    expect((await rig.engine.runs.list())[0]?.skipped).toBeUndefined();
  });

  it('gives those steps 10 s and no more', async () => {
    const caught = gate<any>();
    const rig = await startStacked(inMemory(), { agents: [agentThat(never)], ...limits }, (execution) =>
      execution.use(async function linger(ctx, next) {
        await next().catch(() => caught.open({ reply: ctx.reply }));
        await never();
      }),
    );
    await rig.send();
    await rig.clock.advance(14_999);
    expect(await rig.statuses()).toEqual(['running']);
    await rig.advance(1);

    expect(await rig.statuses()).toEqual(['failed']);
    await expect((await caught.opened).reply('late')).rejects.toThrow('runTimeoutMs');
  });
});

it('shows the steps a wait for approval as no failure', async () => {
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const agent = agentThat(async (_, context) => {
    await source(context).approve({ body: 'May I?' });
    await context.reply('done');
  });
  const rig = await startStacked(inMemory(), { agents: [agent], maxAttempts: 1 }, (execution) =>
    execution
      .use(logger({ log }))
      .use(replyOnFailure('Sorry.'))
      .use(async function signOff(ctx, next) {
        await next();
        await ctx.reply('Anything else?');
      }),
  );
  await rig.say('hello');
  await rig.decide('approve');

  const [{ id }] = (await rig.engine.runs.list()) as any;
  expect(rig.texts().slice(1)).toEqual(['done', 'Anything else?']);
  expect(log.info.mock.calls.map(([fields]) => fields)).toMatchObject([
    { outcome: 'waiting', runId: id, agent: 'agent', attempt: 1 },
    { outcome: 'done', runId: id },
  ]);
  expect(rig.errors).toEqual([]);
});

it('lets a step ask before the agent runs', async () => {
  const rig = await startStacked(inMemory(), { agents: [echo] }, (execution) =>
    execution.use(async function vet(ctx, next) {
      await source(ctx)
        .approve({ body: 'Answer this?' })
        .catch(() => {});
      await next();
    }),
  );
  await rig.say('hello');
  expect(rig.texts()).toHaveLength(1);
  await rig.decide('approve');

  expect(rig.texts().slice(1)).toEqual(['hello']);
});

it('waits for a next() that was not awaited, and fails with it', async () => {
  const agent = agentThat(async () => {
    await new Promise(setImmediate);
    throw new ValidationError('No.');
  });
  const rig = await startStacked(inMemory(), { agents: [agent] }, (execution) =>
    execution.use((_, next) => void next()),
  );
  await rig.say('hello');

  expect(await rig.statuses()).toEqual(['failed']);
});

it('runs the agent once for a step that calls next() twice, and says so', async () => {
  const run = vi.fn();
  const rig = await startStacked(inMemory(), { agents: [agentThat(run)] }, (execution) =>
    execution.use((_, next) => next().then(next)),
  );
  await rig.say('hello');

  expect(run).toHaveBeenCalledOnce();
  expect(rig.errors).toMatchObject([{ message: expect.stringContaining('next() twice') }]);
});

const greet = async (ctx, next) => {
  await ctx.reply('hi');
  await next();
};

it.each([
  ['has no name', (execution) => execution.use((ctx) => ctx.reply('hi'))],
  ['shares its name', (execution) => execution.use(greet).use(greet)],
  ['shares its name within a group', (execution) => execution.use(compose([greet, greet]))],
])('refuses the send of a step that %s', async (_, edit) => {
  const rig = await startStacked(inMemory(), { agents: [echo] }, edit);
  await rig.say('hello');

  expect(await rig.engine.runs.list()).toMatchObject([{ error: expect.stringContaining('a name of its own') }]);
  expect(rig.texts()).toEqual([]);
});

it('keys and names the steps of a group each by itself', async () => {
  const bar = (ctx) => ctx.reply('no');
  const barred = when((ctx: any) => ctx.input.message.text === 'barred', bar);
  const rig = await startStacked(inMemory(), { agents: [echo] }, (execution) =>
    execution.use(compose([compose([greet]), barred])),
  );
  await rig.say('hello', 'barred');

  expect(rig.engine.execution.names[0]).toBe('greet+bar');
  expect(rig.texts()).toEqual(['hi', 'hello', 'hi', 'no']);
  expect((await rig.engine.runs.list()).map(({ skipped }) => skipped)).toEqual([undefined, 'bar']);
});

it.each([
  ['a name used twice', ({ once }) => once('a', () => 1).then(() => once('a', () => 2)), 'used twice'],
  ['a result that is not JSON', ({ once }) => once('a', () => 1n), 'not JSON'],
])('fails a run at once for %s in once()', async (_, run, problem) => {
  const rig = await startRig(inMemory(), { agents: [agentThat((_, context) => run(context))] });
  await rig.say('hello');

  expect(await rig.engine.runs.list()).toMatchObject([{ status: 'failed', error: expect.stringContaining(problem) }]);
});

it('refuses meta that is not JSON, and edits of a started stack', async () => {
  const rig = await startRig(inMemory(), {
    agents: [echo],
    edit: ({ intake }) =>
      intake.use((ctx, next) => {
        ctx.meta.at = 1n as never;
        return next();
      }),
  });

  expect(await rig.send()).toBe(200);
  expect(rig.errors).toMatchObject([{ cause: { message: expect.stringContaining('ctx.meta') } }]);
  expect(() => rig.engine.execution.use(greet)).toThrow('while its engine is started');
});

describe('a run that keeps killing its process', () => {
  it.each([
    ['gets a last pass without its agent', 5, { 'deaths-alone': 3 }, ['Sorry.']],
    ['gets none after that pass has killed it too', 6, { 'deaths-alone': 3, 'last-pass': 5 }, []],
  ])('%s', async (_, deaths, journal, texts) => {
    const { openStore, query } = memoryDatabase();
    const rig = await startStacked(openStore, { agents: [echo] }, (execution) =>
      execution.use(replyOnFailure('Sorry.')),
    );
    await rig.engine.stop();
    const address = rig.channel.to({ adapter: 'test', threadId: 'test:direct' });
    await rig.engine.trigger({ agent: 'agent', address, text: 'hello', key: '1' });
    await query(`UPDATE queue SET claims = ${deaths}`);
    for (const [kind, value] of Object.entries(journal))
      await query(`INSERT INTO journal (run, kind, position, value) VALUES (1, '${kind}', '""', '${value}')`);
    await rig.engine.start();
    await until(() => rig.errors.length > 0);

    expect(rig.texts()).toEqual(texts);
    expect(await rig.engine.runs.list()).toMatchObject([{ attempts: 5, error: expect.stringContaining('died') }]);
  });
});
