import { createTestClock } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { createValues } from '../../../src/host/stores/values.js';
import { openQueue } from '../support/queue.js';
import { describeEachStore } from '../support/stores.js';

const AWKWARD = 'nul \0, lone \ud83d, \'"$1 $schema, 😀 עברית\r\n';

describeEachStore((newDatabase) => {
  async function open() {
    const { store } = await openQueue(newDatabase()());
    const clock = createTestClock();
    return { store, clock, values: createValues(store, clock) };
  }

  it('keeps any JSON under any key, until it expires', async () => {
    const { values, clock } = await open();
    const keys = [AWKWARD, AWKWARD.replace('\ud83d', '\ud83e'), crypto.randomUUID().repeat(1000), ''];
    await Promise.all(keys.map((key, index) => values.set(key, { AWKWARD, index }, 1000)));
    await values.set('lasting', null);

    await clock.advance(999);
    expect(await Promise.all(keys.map(values.get))).toEqual(keys.map((_, index) => ({ AWKWARD, index })));
    await clock.advance(1);
    expect([await values.get(AWKWARD), await values.get('lasting')]).toEqual([undefined, null]);
  });

  it('loses no update among many at once', async () => {
    const { values } = await open();
    await Promise.all(Array.from({ length: 30 }, () => values.update<number>('n', (n = 0) => ({ value: n + 1 }))));

    expect(await values.get('n')).toBe(30);
  });

  it('fails a bad update alone', async () => {
    const { values } = await open();
    const results = await Promise.allSettled([
      values.set('a', 1),
      values.update('a', () => ({ value: 1n })),
      values.set('b', 1n),
    ]);

    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'rejected']);
    expect(await values.get('a')).toBe(1);
  });

  it('prunes expired values in batches, and no others', async () => {
    const { store, values, clock } = await open();
    await Promise.all([...['a', 'b', 'c'].map((key) => values.set(key, 1, 10)), values.set('d', 1, 11)]);
    await values.set('e', 1);
    const prune = () => store.prune(0, 2, clock.now() + 10);

    expect([await prune(), await prune(), await prune()]).toEqual([2, 1, 0]);
    expect(await Promise.all(['a', 'd', 'e'].map(values.get))).toEqual([undefined, 1, 1]);
  });
});
