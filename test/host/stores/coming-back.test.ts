import { ValidationError } from 'chatlane';
import { describe, expect, it } from 'vitest';
import { APPROVED, DONE, FAILED, idsOf, openQueue, waitingFor } from '../support/queue.js';
import { agentThat, DAY, echo, source, startRig, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';

describeEachStore((newDatabase) => {
  describe.each(['approval', 'retry'])('a run that comes back by %s', (way) => {
    async function lane() {
      const { store, add, claim, next, ask } = await openQueue(newDatabase()());
      await add(['1', '2', '3', '4'], { lane: 'lane' });
      return {
        store,
        claim,
        async leave() {
          const run = await next();
          await ask(run.id);
          await store.settle(run, way === 'retry' ? FAILED : waitingFor(run.id));
        },
        back: (id: string) => (way === 'retry' ? store.retry(id) : store.decide(id, APPROVED)),
        async rest() {
          let order = '';
          for (let claims = await claim(); claims[0]; claims = await claim()) {
            order += idsOf(claims).join('+');
            await store.settle(claims[0], DONE);
          }
          return order;
        },
      };
    }

    it('waits for the one that is running, and goes before the later ones', async () => {
      const { store, leave, claim, back, rest } = await lane();
      await leave();
      const [second] = await claim();
      await back('1');
      expect(await claim()).toEqual([]);
      await store.settle(second!, DONE);

      expect(await rest()).toBe('134');
    });

    it('does not overtake one that awaits its next attempt', async () => {
      const { store, leave, claim, back, rest } = await lane();
      await leave();
      await store.settle((await claim())[0]!, { status: 'queued', now: 0, dueAt: 0, attempts: 0 });
      await store.release(0);
      await back('1');

      expect(await rest()).toBe('2134');
    });

    it.each(['12', '21'])('goes oldest first, before those that have not begun: %s', async (order) => {
      const { leave, back, rest } = await lane();
      await leave();
      await leave();
      for (const id of order) await back(id);

      expect(await rest()).toBe('1234');
    });
  });

  it('refuses a decision while the run is failed, and takes it once the run is retried', async () => {
    const openStore = newDatabase();
    const agent = agentThat(async (body, context) => {
      const { approved } = await source(context).approve({ body });
      await source(context).emit({ body: `approved: ${approved}` });
    });
    let broken = true;
    const rig = await startRig(openStore, {
      agents: [agent],
      edit: ({ outbound }) =>
        outbound.use((ctx, next) => {
          if (!broken || ctx.message.kind !== 'approval') return next();
          id = ctx.message.approvalId;
          throw new ValidationError('No.');
        }),
    });
    let id = '';
    await rig.say('May I?');
    const [failed] = await rig.engine.runs.list({ status: 'failed' });

    await expect(rig.engine.approvals.approve(id)).rejects.toThrow('run has ended');
    broken = false;
    await rig.engine.runs.retry(failed!.id);
    await rig.engine.idle();
    await rig.decide('approve');
    expect(rig.texts().at(-1)).toBe('approved: true');
  });

  it('refuses to list after a run that was pruned', async () => {
    const rig = await startRig(newDatabase(), { agents: [echo], retentionMs: DAY });
    await rig.say('old');
    const [old] = await rig.engine.runs.list();
    await rig.engine.stop();
    await rig.clock.advance(DAY + 1);
    await rig.restart();
    await until(async () => (await rig.statuses()).length === 0);
    await rig.say('new');

    await expect(rig.engine.runs.list({ after: old!.id })).rejects.toThrow('pruned');
  });
});
