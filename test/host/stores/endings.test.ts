import { expect, it } from 'vitest';
import { DONE, newTurn, openQueue } from '../support/queue.js';
import { describeEachStore } from '../support/stores.js';

describeEachStore((newDatabase) => {
  /** Settles one run for each ending. */
  async function settled(...endings: object[]) {
    const queue = await openQueue(newDatabase()());
    for (const [index, ending] of endings.entries()) {
      await queue.add([`${index}`], { lane: 'lane' });
      await queue.store.settle(await queue.next(), { ...DONE, ...ending });
    }
    return queue;
  }

  it('keeps why a run was skipped', async () => {
    const { store } = await settled({ status: 'done', skipped: 'over \0 budget' }, { status: 'done' });
    const [skipped, answered] = await store.listRuns({ limit: 10 });

    expect(skipped).toMatchObject({ status: 'done', skipped: 'over \0 budget' });
    expect(answered).not.toHaveProperty('skipped');
  });

  it("adds a failed run's turn like any other", async () => {
    const turn = (data: string) => newTurn('chat', data, 2);
    const { contentsOf } = await settled(
      { status: 'done', turn: turn('one') },
      { status: 'done', turn: turn('two') },
      { status: 'failed', turn: turn('three') },
      { status: 'failed' },
    );

    expect(await contentsOf('chat')).toEqual(['two', 'three']);
  });
});
