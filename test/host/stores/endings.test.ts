import { expect, it, onTestFinished } from 'vitest';
import { describeEachStore } from '../support/stores.js';

describeEachStore((newDatabase) => {
  /** Settles one run for each ending. */
  async function settled(...endings: object[]) {
    const store = newDatabase()();
    await store.open({ wake() {}, report() {} });
    onTestFinished(() => store.close());
    for (const [index, ending] of endings.entries()) {
      await store.add({ id: `${index}`, lane: 'lane', maxRuns: 1, createdAt: 1, request: { agent: 'agent' } as never });
      const [claim] = await store.claim('agent', 1);
      await claim!.settle({ now: 100, attempts: 1, ...ending } as never);
    }
    return store;
  }

  it('keeps why a run was skipped', async () => {
    const store = await settled({ status: 'done', skipped: 'over \0 budget' }, { status: 'done' });
    const [skipped, answered] = await store.listRuns({ limit: 10 });

    expect(skipped).toMatchObject({ status: 'done', skipped: 'over \0 budget' });
    expect(answered).not.toHaveProperty('skipped');
  });

  it("adds a failed run's turn like any other", async () => {
    const turn = (data: string) => ({ conversation: 'chat', data, keep: 2 });
    const store = await settled(
      { status: 'done', turn: turn('one') },
      { status: 'done', turn: turn('two') },
      { status: 'failed', turn: turn('three') },
      { status: 'failed' },
    );

    expect(await store.turns('chat')).toEqual(['two', 'three']);
  });
});
