import { createPostgresStore } from 'chatlane/postgres';
import { describe, expect, it } from 'vitest';
import { gate } from '../../support/channel.js';
import { beforeStatements } from '../support/driver.js';
import {
  APPROVED,
  begin,
  DONE,
  FAILED,
  holdLocks,
  idsOf,
  newRun,
  newTurn,
  openQueue,
  rowsOf,
  type Schema,
  waitingFor,
} from '../support/queue.js';
import { describePostgres } from '../support/stores.js';

type Call = () => Promise<unknown>;
const LANE = { lane: 'lane' };

/** Stops the first call just before its commit, with all its locks, until the second has ended or waits for one. */
async function cross(options: Schema, first: Call, second: Call) {
  const [reached, go] = [gate(), gate()];
  const stop = beforeStatements(/^COMMIT$/, () => {
    stop();
    reached.open();
    return go.opened;
  });

  const firstResult = first();
  await reached.opened;
  const { result } = await begin(options, second);
  go.open();
  return Promise.all([firstResult, result]);
}

describePostgres('Two workers on Postgres', (_, emptySchema) => {
  async function twoWorkers() {
    const options = emptySchema();
    const one = await openQueue(createPostgresStore(options));
    return { options, one, two: await openQueue(createPostgresStore(options)) };
  }

  describe.each(['ending', 'other change'])('when the %s is about to be committed', (first) => {
    const endsFirst = first === 'ending';
    /** Returns the result of the ending, and then that of the other change. */
    const crossEnding = async (options: Schema, ending: Call, other: Call) =>
      endsFirst ? cross(options, ending, other) : (await cross(options, other, ending)).reverse();

    it('start a run that is stored while the last of its lane ends', async () => {
      const { options, one, two } = await twoWorkers();
      await one.add(['a'], LANE);
      const run = await one.next();

      await crossEnding(
        options,
        () => one.store.settle(run, DONE),
        () => two.add(['b'], LANE),
      );

      expect(await two.serve()).toEqual(['b']);
    });

    it('start a scheduled run that falls due while the last of its lane ends', async () => {
      const { options, one, two } = await twoWorkers();
      await one.store.schedule({ ...newRun('b', LANE), dueAt: 5, most: 1 });
      await one.add(['a'], LANE);
      const run = await one.next();

      await crossEnding(
        options,
        () => one.store.settle(run, DONE),
        () => two.store.release(5),
      );

      expect(await two.serve()).toEqual(['b']);
    });

    it('take up a run that is approved while it begins to wait', async () => {
      const { options, one, two } = await twoWorkers();
      await one.add(['a']);
      const run = await one.next();
      await one.ask('a');

      const results = await crossEnding(
        options,
        () => one.store.settle(run, waitingFor('a')),
        () => two.store.decide('a', APPROVED),
      );

      expect(results).toEqual([true, true]);
      expect(await two.serve()).toEqual(['a']);
    });

    it.each(['approved', 'retried'])('take up a run that is %s while the last of its lane ends', async (way) => {
      const { options, one, two } = await twoWorkers();
      await one.add(['a', 'b'], LANE);
      await one.ask('a');
      await one.store.settle(await one.next(), way === 'retried' ? FAILED : waitingFor('a'));
      const run = await one.next();

      await crossEnding(
        options,
        () => one.store.settle(run, DONE),
        () => (way === 'retried' ? two.store.retry('a') : two.store.decide('a', APPROVED)),
      );

      expect(await two.serve()).toEqual(['a']);
    });

    it.each(['cancelled', 'erased'])('go on past a run that is %s while the one ahead ends', async (way) => {
      const { options, one, two } = await twoWorkers();
      await one.add(['a', 'b', 'c'], LANE);
      const run = await one.next();

      await crossEnding(
        options,
        () => one.store.settle(run, DONE),
        () => (way === 'erased' ? two.erase('b') : two.store.cancel('b', 100)),
      );

      expect(await two.serve()).toEqual(['c']);
    });

    it('end a run that is cancelled while it begins to wait, and withdraw its approval', async () => {
      const { options, one, two } = await twoWorkers();
      await one.add(['a', 'b'], LANE);
      const run = await one.next();
      await one.ask('a');

      await crossEnding(
        options,
        () => one.store.settle(run, waitingFor('a')),
        () => two.store.cancel('a', 100),
      );

      expect(await two.store.getRun('a')).toMatchObject({ status: 'done', skipped: 'cancelled' });
      expect(await two.store.getApproval('a')).toMatchObject({ decision: { withdrawn: true } });
      expect(await two.serve()).toEqual(['b']);
    });

    it('say that a run was cancelled only if it then ends as cancelled', async () => {
      const { options, one, two } = await twoWorkers();
      await one.add(['a']);
      const run = await one.next();

      const [, cancelled] = await crossEnding(
        options,
        () => one.store.settle(run, DONE),
        () => two.store.cancel('a', 100),
      );

      expect(cancelled).toBe(!endsFirst);
      expect((await two.store.getRun('a'))?.skipped).toBe(endsFirst ? undefined : 'cancelled');
    });

    it('keep no turn of a run that is erased while it ends', async () => {
      const { options, one, two } = await twoWorkers();
      await one.add(['ada', 'bo'], LANE);
      const run = await one.next();
      const ending = { ...DONE, turn: newTurn('agent:lane', 'secret', 9) };

      const [settled] = await crossEnding(
        options,
        () => one.store.settle(run, ending),
        () => two.erase('ada'),
      );

      expect(settled).toBe(endsFirst);
      expect(await two.contentsOf('agent:lane')).toEqual([]);
      expect(await two.serve()).toEqual(['bo']);
    });
  });

  it.each(['reminder', 'erasure'])('keep no reminder that an erased run sets, when the %s is first', async (first) => {
    const { options, one, two } = await twoWorkers();
    await one.add(['ada-1']);
    await one.next();
    const remind = () => one.store.schedule({ ...newRun('ada-2'), dueAt: 5, most: 1, parentId: 'ada-1' });
    const erase = () => two.erase('ada');

    await (first === 'reminder' ? cross(options, remind, erase) : cross(options, erase, remind));

    expect(await two.store.listRuns({ limit: 9 })).toEqual([]);
  });

  it('do not deadlock when one claims the runs that the other cancels', async () => {
    const { options, one, two } = await twoWorkers();
    await one.add(['ada-1', 'bo', 'ada-2']);
    for (const run of await one.claim()) await one.store.settle(run, FAILED);
    // The claim goes through them in this order, and the cancellation from the oldest.
    for (const id of ['ada-2', 'bo', 'ada-1']) await one.store.retry(id);
    const release = await holdLocks(options, "SELECT FROM $schema.queue WHERE lane = 'agent:bo' FOR UPDATE");
    const claiming = await begin(options, () => one.claim());
    const changing = await begin(options, () => two.cancelFrom('ada'));
    await release();
    const [claims] = await Promise.all([claiming.result, changing.result]);

    expect(idsOf(claims)).toEqual(['ada-1', 'bo', 'ada-2']);
    expect(await rowsOf(options, 'SELECT lane FROM $schema.queue WHERE cancelled = 0')).toEqual([{ lane: 'agent:bo' }]);
  });
});
