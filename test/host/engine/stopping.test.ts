import { createBot } from 'chatlane/bot';
import { createMemoryStore } from 'chatlane/engine';
import { createTestAdapter, createTestClock } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { gate } from '../../support/channel.js';
import { agentThat, echo, source, startRig } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';

const hang = (began: { open(): void }) => new Promise<never>(() => began.open());

describeEachStore((newDatabase) => {
  it('cuts off a run that hangs, reports it, and resumes it with no attempt spent', async () => {
    const began = gate();
    let calls = 0;
    const agent = agentThat(async (_, context) => {
      await source(context).emit({ body: 'one' });
      if (++calls === 1) await hang(began);
      await source(context).emit({ body: 'two' });
    });
    const rig = await startRig(newDatabase(), { agents: [agent], maxAttempts: 1, stopTimeoutMs: 5000 });
    await rig.send();
    await began.opened;
    const stopped = rig.engine.stop();
    await rig.clock.advance(3999);
    expect(rig.errors).toEqual([]);
    await rig.clock.advance(1001);
    await stopped;

    const [run] = await rig.engine.runs.list();
    expect(run).toMatchObject({ status: 'queued', attempts: 0 });
    expect(rig.errors).toMatchObject([{ runIds: [run!.id], message: expect.stringContaining('5000 ms') }]);
    expect(rig.clock.pending).toBe(0);
    await rig.restart();
    await rig.engine.idle();
    expect(rig.texts()).toEqual(['one', 'two']);
    expect(await rig.engine.runs.list()).toMatchObject([{ status: 'done', attempts: 1 }]);
  });

  it('reports at start the unfinished runs of an agent that it lacks', async () => {
    const openStore = newDatabase();
    const old = agentThat((body, context) => {
      if (body === 'ask') return source(context).approve({ body });
      if (body === 'throw') throw new Error('Not now.');
    });
    const before = await startRig(openStore, { agents: [old] });
    await before.say('done', 'ask');
    await before.send('throw');
    await before.send('behind');
    await before.backingOff(1);
    await before.restart();
    await before.engine.stop();
    const after = await startRig(openStore, { agents: [{ ...echo, name: 'renamed' }] });

    expect(before.errors).toEqual([]);
    expect(after.errors).toMatchObject([{ message: expect.stringContaining('lacks: 3 of "agent".') }]);
  });
});

it("covers a channel's own stop, and takes runTimeoutMs as its default", async () => {
  const began = gate();
  const rig = await startRig(createMemoryStore, {
    agents: [echo],
    runTimeoutMs: 100,
    edit: ({ intake }) => intake.use(() => hang(began)),
  });
  void rig.send();
  await began.opened;
  const stopped = rig.engine.stop();
  await rig.clock.advance(100);
  await stopped;

  expect(rig.errors).toMatchObject([{ message: expect.stringMatching(/100 ms.*channel "chat"/) }]);
});

it('gives a bot 25 s', async () => {
  const [began, clock, errors] = [gate(), createTestClock(), [] as Error[]];
  const adapter = createTestAdapter();
  const bot = createBot({
    adapters: [adapter],
    allowMessage: () => true,
    agent: () => hang(began),
    store: createMemoryStore(),
    clock,
    onError: (error) => errors.push(error),
  });
  await bot.start();
  await bot.channel.in!(adapter.request('hello'));
  await began.opened;
  const stopped = bot.stop();
  await clock.advance(25_000);
  await stopped;

  expect(errors).toMatchObject([{ message: expect.stringContaining('25000 ms') }]);
  expect(adapter.posts).toEqual([]);
});
