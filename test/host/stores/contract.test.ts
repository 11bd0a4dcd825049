import { expect, it } from 'vitest';
import { APPROVED, DONE, FAILED, idsOf, newRun, newTurn, openQueue, waitingFor } from '../support/queue.js';
import { describeEachStore } from '../support/stores.js';

const AWKWARD = 'nul \0, lone \ud83d and \udc00, \\u0000, \'"$1 $schema, 😀 עברית\r\n';
const DENIED = { ...APPROVED, status: 'denied' } as const;

describeEachStore((newDatabase) => {
  async function openStore() {
    const reopen = newDatabase();
    const first = await openQueue(reopen());
    let queue = first;
    return {
      ...first,
      add: (id: string, options = {}) => queue.store.add(newRun(id, { lane: 'lane', ...options })),
      claim: async (limit = 10) => (await queue.claim(limit)).sort((a, b) => a.id.localeCompare(b.id)),
      async restart() {
        await queue.store.close();
        return (queue = await openQueue(reopen()));
      },
    };
  }

  it('stores one run per id, however many arrive together', async () => {
    const { add, claim } = await openStore();
    const added = await Promise.all(Array.from({ length: 20 }, () => add('a')));

    expect(added.filter(Boolean)).toHaveLength(1);
    expect(idsOf(await claim())).toEqual(['a']);
  });

  it("hands out a lane's runs one at a time and in order, and other lanes' meanwhile", async () => {
    const { store, add, claim } = await openStore();
    for (const id of ['c', 'b', 'a']) await add(id);
    await add('x', { lane: 'other' });
    await add('y', { lane: 'third', agent: 'other' });

    const [first, other] = await claim();
    expect(idsOf([first!, other!])).toEqual(['c', 'x']);
    expect(await claim()).toEqual([]);
    await store.settle(first!, DONE);
    expect(idsOf(await claim())).toEqual(['b']);
    expect(await store.busy(['agent'])).toBe(true);
    expect(await store.busy(['idle'])).toBe(false);
  });

  it('hands out no more than the limit, or than maxRuns of one lane', async () => {
    const { add, claim } = await openStore();
    await Promise.all(['a', 'b', 'c', 'd', 'e'].map((id) => add(id, { maxRuns: 3 })));

    expect(await claim(2)).toHaveLength(2);
    expect(await claim()).toHaveLength(1);
  });

  it('keeps the lane for a run that awaits its retry, across a restart', async () => {
    const { store, add, claim, restart } = await openStore();
    await add('a');
    await add('b');
    await store.record('a', 'test', { kind: 'once', position: 'key', value: 1 });
    await store.settle((await claim())[0]!, { status: 'queued', now: 0, dueAt: 60_000, attempts: 1 });

    const { store: restarted } = await restart();
    expect(await restarted.release(59_999)).toBe(60_000);
    expect(await claim()).toEqual([]);
    expect(await restarted.release(60_000)).toBeUndefined();
    expect(await claim()).toMatchObject([
      { id: 'a', attempts: 1, interruptions: 0, journal: [{ kind: 'once', position: 'key', value: 1 }] },
    ]);
  });

  it('frees the lane of a waiting run, and queues it on the first decision alone', async () => {
    const { store, add, claim, ask } = await openStore();
    await add('a');
    await add('b');
    await ask('q', 'a');
    await store.settle((await claim())[0]!, waitingFor('q'));
    await store.settle((await claim())[0]!, DONE);
    expect(await store.busy(['agent'])).toBe(false);
    expect(idsOf(await store.pendingApprovals(0, 0, 9))).toEqual(['q']);

    const won = await Promise.all([store.decide('q', APPROVED), store.decide('q', DENIED)]);

    expect(won.filter(Boolean)).toHaveLength(1);
    expect((await store.getApproval('q'))?.decision).toEqual(won[0] ? APPROVED : DENIED);
    expect(await store.pendingApprovals(0, 0, 9)).toEqual([]);
    expect(idsOf(await claim())).toEqual(['a']);
    expect(await store.release(0)).toBeUndefined();
  });

  it('misses no decision that comes before, or together with, the wait', async () => {
    const { store, add, claim, ask } = await openStore();
    const runs = Array.from({ length: 10 }, (_, index) => `run-${index}`);
    for (const id of runs) await add(id, { lane: id }).then(() => ask(id, id));
    const claims = await claim();
    await store.decide(runs[0]!, DENIED);

    await Promise.all(claims.flatMap((run) => [store.settle(run, waitingFor(run.id)), store.decide(run.id, APPROVED)]));

    expect(idsOf(await claim())).toEqual(runs);
  });

  it('retries a failed run only, with fresh attempts', async () => {
    const { store, add, claim } = await openStore();
    await add('a');
    expect(await store.retry('a')).toBe(false);
    await store.settle((await claim())[0]!, { status: 'failed', now: 5, attempts: 3 });

    expect([await store.retry('a'), await store.retry('a'), await store.retry('b')]).toEqual([true, false, false]);
    expect(await store.prune(1000, 10, 1000)).toBe(0);
    expect(await claim()).toMatchObject([{ id: 'a', attempts: 0 }]);
  });

  it('lists by agent and status, in pages', async () => {
    const { store, add, claim } = await openStore();
    for (const id of ['c', 'a', 'b']) await add(id);
    await add('x', { agent: 'other', lane: 'other' });
    await claim();

    expect(idsOf(await store.listRuns({ limit: 2 }))).toEqual(['c', 'a']);
    expect(idsOf(await store.listRuns({ limit: 2, after: 'a' }))).toEqual(['b', 'x']);
    expect(idsOf(await store.listRuns({ limit: 9, agent: 'agent', status: 'queued' }))).toEqual(['a', 'b']);
  });

  it('prunes only what finished before the time, with its approvals', async () => {
    const { store, add, claim, ask } = await openStore();
    for (const id of ['a', 'b', 'c', 'd']) await add(id, { lane: id });
    await ask('q', 'a');
    const [a, b, c] = await claim();
    await Promise.all([store.settle(a!, DONE), store.settle(b!, FAILED), store.settle(c!, { ...DONE, now: 200 })]);

    expect([await store.prune(200, 1, 200), await store.prune(200, 5, 200)]).toEqual([1, 1]);
    expect(idsOf(await store.listRuns({ limit: 9 }))).toEqual(['c', 'd']);
    expect(await store.getApproval('q')).toBeUndefined();
  });

  it("keeps a conversation's newest turns, until it is erased", async () => {
    const { store, add, claim, contentsOf } = await openStore();
    for (const [data, conversation] of ['one', 'one', 'two', 'one'].entries()) {
      await add(`run-${data}`);
      await store.settle((await claim())[0]!, { ...DONE, turn: newTurn(conversation, `${data}`, 2) });
    }
    expect(await contentsOf('one')).toEqual(['1', '3']);

    await store.forget('one');
    expect([await contentsOf('one'), await contentsOf('two')]).toEqual([[], ['2']]);
  });

  it('gives back any text as it was', async () => {
    const { store, add, claim, ask, restart } = await openStore();
    await add('a', { text: AWKWARD });
    await store.record('a', 'test', { kind: 'once', position: AWKWARD, value: AWKWARD });
    await ask('q', 'a', AWKWARD);
    await store.decide('q', { ...APPROVED, option: AWKWARD });
    const [claimed] = await claim();
    await store.settle(claimed!, { ...DONE, error: AWKWARD, turn: newTurn('one', AWKWARD, 1) });
    const { store: restarted, contentsOf } = await restart();

    expect(claimed!.journal).toEqual([{ kind: 'once', position: AWKWARD, value: AWKWARD }]);
    expect(await restarted.listRuns({ limit: 1 })).toMatchObject([
      { request: { input: { message: { text: AWKWARD } } }, error: AWKWARD },
    ]);
    expect(await restarted.getApproval('q')).toMatchObject({
      question: { body: AWKWARD },
      decision: { option: AWKWARD },
    });
    expect(await contentsOf('one')).toEqual([AWKWARD]);
  });
});
