import { createMemoryState } from '@chat-adapter/state-memory';
import { createPostgresStore } from 'chatlane/postgres';
import { createTestClock } from 'chatlane/testing';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { createStoreState } from '../../src/bot/state.js';
import { describeEachStore, describePostgres } from '../host/support/stores.js';

async function stateOn(store, clock = createTestClock()) {
  await store.open({ wake() {}, report() {}, halt() {}, setAlarm() {} }, { guest: false });
  onTestFinished(() => store.close());
  return createStoreState(store, clock);
}

const key = fc.constantFrom('a', 'b');
const value = fc.constantFrom(0, false, null, '', 'text \0', { deep: [1] }, [1, 2]);
// Time moves in tens, so no lock is used at the very moment it ends, where the memory state is in two minds.
const ttl = fc.constantFrom(5, 25);
const anyTtl = fc.constantFrom(undefined, 0, 10, 25);
const call = (name: string, ...args: fc.Arbitrary<unknown>[]) => fc.tuple(fc.constant(name), ...args);
const calls = fc.oneof(
  ...['get', 'getList', 'delete', 'subscribe', 'unsubscribe', 'isSubscribed'].map((name) => call(name, key)),
  ...['dequeue', 'queueDepth', 'forceReleaseLock'].map((name) => call(name, key)),
  call('set', key, value, anyTtl),
  call('setIfNotExists', key, value, anyTtl),
  call('appendToList', key, value, fc.record({ maxLength: fc.constantFrom(undefined, 0, 2), ttlMs: anyTtl })),
  call('enqueue', key, fc.record({ enqueuedAt: fc.nat(9) }, { noNullPrototype: true }), fc.nat(3)),
  call('acquireLock', key, ttl),
  call('extendLock', fc.nat(2), ttl),
  call('releaseLock', fc.nat(2)),
  call('wait'),
);

/** Makes a call. A lock is given as how many were acquired since, because each state has its own tokens. */
function driver(state) {
  const locks: object[] = [];
  return async ([name, ...args]: any[]) => {
    if (name === 'extendLock' || name === 'releaseLock') args[0] = locks[args[0]] ?? { threadId: 'a', token: 'x' };
    const result = await state[name](...structuredClone(args));
    if (name !== 'acquireLock' || !result) return result;
    locks.unshift(result);
    return { ...result, token: typeof result.token };
  };
}

describeEachStore((newDatabase) => {
  it("answers every call as the Chat SDK's memory state does", async () => {
    const clock = createTestClock();
    const ours = driver(await stateOn(newDatabase()(), clock));
    const memory = createMemoryState();
    await memory.connect();
    const theirs = driver(memory);

    for (const [index, next] of fc.sample(calls, { seed: 1, numRuns: 1500 }).entries()) {
      if (next[0] === 'wait') {
        await clock.advance(10);
        continue;
      }
      const now = vi.spyOn(Date, 'now').mockImplementation(clock.now);
      const expected = await theirs(next).finally(() => now.mockRestore());
      expect(await ours(next), `call ${index}: ${next[0]}`).toEqual(expected);
    }
  });

  it('outlives a restart', async () => {
    const reopen = newDatabase();
    const store = reopen();
    const before = await stateOn(store);
    await Promise.all([before.subscribe('thread'), before.set('key', 'value', 1000), before.disconnect()]);
    await store.close();
    const after = await stateOn(reopen());

    expect([await after.isSubscribed('thread'), await after.get('key')]).toEqual([true, 'value']);
  });
});

describePostgres('across Postgres workers', (newSchema) => {
  it('gives a lock, a key and a queued entry to one only, and loses no append', async () => {
    const options = newSchema();
    const workers = [await stateOn(createPostgresStore(options)), await stateOn(createPostgresStore(options))];
    const all = (work) => Promise.all(Array.from({ length: 20 }, (_, n) => work(workers[n % 2], n)));
    await all((state, n) => state.appendToList('list', n));
    await workers[0]!.enqueue('thread', { enqueuedAt: 1 } as never, 5);

    expect(await workers[0]!.getList('list')).toHaveLength(20);
    expect((await all((state) => state.acquireLock('thread', 1000))).filter(Boolean)).toHaveLength(1);
    expect((await all((state, n) => state.setIfNotExists('key', n))).filter(Boolean)).toHaveLength(1);
    expect((await all((state) => state.dequeue('thread'))).filter(Boolean)).toHaveLength(1);
  });
});
