import { expect, it, onTestFinished } from 'vitest';
import { describeEachStore } from '../support/stores.js';

const AWKWARD = 'nul \0, lone \ud83d and \udc00, \\u0000, \'"$1 $schema, 😀 עברית\r\n';
const hooks = { wake() {}, report() {} };
const done = { status: 'done', now: 100, attempts: 1 } as const;

describeEachStore((newDatabase) => {
  async function openStore() {
    const reopen = newDatabase();
    let store = reopen();
    await store.open(hooks);
    onTestFinished(() => store.close());
    const add = (id: string, { lane = 'lane', maxRuns = 1, agent = 'agent', text = '' } = {}) =>
      store.add({ id, lane, maxRuns, createdAt: 1, request: { agent, input: text } as never });
    return {
      store,
      add,
      claim: async (limit = 10) => (await store.claim('agent', limit)).sort((a, b) => a.id.localeCompare(b.id)),
      ask: (id: string, runId: string, body = '') =>
        store.addApproval({ id, runId, expiresAt: 500, question: { body } } as never),
      async restart() {
        await store.close();
        store = reopen();
        await store.open(hooks);
        return store;
      },
    };
  }
  const ids = (runs: { id: string }[]) => runs.map(({ id }) => id);

  it('stores one run per id, however many arrive together', async () => {
    const { add, claim } = await openStore();
    const added = await Promise.all(Array.from({ length: 20 }, () => add('a')));

    expect(added.filter(Boolean)).toHaveLength(1);
    expect(ids(await claim())).toEqual(['a']);
  });

  it("hands out a lane's runs one at a time and in order, and other lanes' meanwhile", async () => {
    const { store, add, claim } = await openStore();
    for (const id of ['c', 'b', 'a']) await add(id);
    await add('x', { lane: 'other' });
    await add('y', { lane: 'third', agent: 'other' });

    const [first, other] = await claim();
    expect(ids([first!, other!])).toEqual(['c', 'x']);
    expect(await claim()).toEqual([]);
    await first!.settle(done);
    expect(ids(await claim())).toEqual(['b']);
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
    await store.record('a', 'key', 1);
    await (await claim())[0]!.settle({ status: 'queued', now: 0, dueAt: 60_000, attempts: 1 });

    const restarted = await restart();
    expect(await restarted.release(59_999)).toBe(60_000);
    expect(await claim()).toEqual([]);
    expect(await restarted.release(60_000)).toBeUndefined();
    expect(await claim()).toMatchObject([{ id: 'a', attempts: 1, interruptions: 0, journal: new Map([['key', 1]]) }]);
  });

  it('frees the lane of a waiting run, and queues it on the first decision alone', async () => {
    const { store, add, claim, ask } = await openStore();
    await add('a');
    await add('b');
    await ask('q', 'a');
    await (await claim())[0]!.settle({ status: 'waiting', now: 0, dueAt: 500, attempts: 0, approvalIds: ['q'] });
    await (await claim())[0]!.settle(done);
    expect(await store.busy(['agent'])).toBe(false);
    expect(ids(await store.pendingApprovals())).toEqual(['q']);

    const won = await Promise.all([store.decide('q', { status: 'approved' }), store.decide('q', { status: 'denied' })]);

    expect(won.filter(Boolean)).toHaveLength(1);
    expect((await store.getApproval('q'))?.decision).toEqual({ status: won[0] ? 'approved' : 'denied' });
    expect(await store.pendingApprovals()).toEqual([]);
    expect(ids(await claim())).toEqual(['a']);
    expect(await store.release(0)).toBeUndefined();
  });

  it('misses no decision that comes before, or together with, the wait', async () => {
    const { store, add, claim, ask } = await openStore();
    const runs = Array.from({ length: 10 }, (_, index) => `run-${index}`);
    for (const id of runs) await add(id, { lane: id }).then(() => ask(id, id));
    const claims = await claim();
    await store.decide(runs[0]!, { status: 'denied' });

    await Promise.all(
      claims.flatMap(({ id, settle }) => [
        settle({ status: 'waiting', now: 0, dueAt: 500, attempts: 0, approvalIds: [id] }),
        store.decide(id, { status: 'approved' }),
      ]),
    );

    expect(ids(await claim())).toEqual(runs);
  });

  it('retries a failed run only, with fresh attempts', async () => {
    const { store, add, claim } = await openStore();
    await add('a');
    expect(await store.retry('a')).toBe(false);
    await (await claim())[0]!.settle({ status: 'failed', now: 5, attempts: 3 });

    expect([await store.retry('a'), await store.retry('a'), await store.retry('b')]).toEqual([true, false, false]);
    expect(await store.prune(1000, 10)).toBe(0);
    expect(await claim()).toMatchObject([{ id: 'a', attempts: 0 }]);
  });

  it('lists by agent and status, in pages', async () => {
    const { store, add, claim } = await openStore();
    for (const id of ['c', 'a', 'b']) await add(id);
    await add('x', { agent: 'other', lane: 'other' });
    await claim();

    expect(ids(await store.listRuns({ limit: 2 }))).toEqual(['c', 'a']);
    expect(ids(await store.listRuns({ limit: 2, after: 'a' }))).toEqual(['b', 'x']);
    expect(ids(await store.listRuns({ limit: 9, agent: 'agent', status: 'queued' }))).toEqual(['a', 'b']);
  });

  it('prunes only what finished before the time, with its approvals', async () => {
    const { store, add, claim, ask } = await openStore();
    for (const id of ['a', 'b', 'c', 'd']) await add(id, { lane: id });
    await ask('q', 'a');
    const [a, b, c] = await claim();
    await Promise.all([a!.settle(done), b!.settle({ ...done, status: 'failed' }), c!.settle({ ...done, now: 200 })]);

    expect([await store.prune(200, 1), await store.prune(200, 5)]).toEqual([1, 1]);
    expect(ids(await store.listRuns({ limit: 9 }))).toEqual(['c', 'd']);
    expect(await store.getApproval('q')).toBeUndefined();
  });

  it("keeps a conversation's newest turns, until it is erased", async () => {
    const { store, add, claim } = await openStore();
    for (const [data, conversation] of ['one', 'one', 'two', 'one'].entries()) {
      await add(`run-${data}`);
      await (await claim())[0]!.settle({ ...done, turn: { conversation, data, keep: 2 } });
    }
    expect(await store.turns('one')).toEqual([1, 3]);

    await store.erase('one');
    expect([await store.turns('one'), await store.turns('two')]).toEqual([[], [2]]);
  });

  it('gives back any text as it was', async () => {
    const { store, add, claim, ask, restart } = await openStore();
    await add('a', { text: AWKWARD });
    await store.record('a', AWKWARD, AWKWARD);
    await ask('q', 'a', AWKWARD);
    await store.decide('q', { status: 'approved', option: AWKWARD });
    const [claimed] = await claim();
    await claimed!.settle({ ...done, error: AWKWARD, turn: { conversation: 'one', data: AWKWARD, keep: 1 } });
    const restarted = await restart();

    expect([...claimed!.journal]).toEqual([[AWKWARD, AWKWARD]]);
    expect(await restarted.listRuns({ limit: 1 })).toMatchObject([{ request: { input: AWKWARD }, error: AWKWARD }]);
    expect(await restarted.getApproval('q')).toMatchObject({
      question: { body: AWKWARD },
      decision: { option: AWKWARD },
    });
    expect(await restarted.turns('one')).toEqual([AWKWARD]);
  });
});
