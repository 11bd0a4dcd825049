import { createPostgresStore } from 'chatlane/postgres';
import { expect, it } from 'vitest';
import type { Claim } from '../../../src/host/stores/claims.js';
import type { Ending } from '../../../src/host/stores/endings.js';
import { seeded } from '../../soak/traffic.js';
import { APPROVED, DONE, FAILED, newRun, openQueue, type Queue, rowsOf, senderOf } from '../support/queue.js';
import { describeEachStore, describePostgres } from '../support/stores.js';

/** Each lane's `maxRuns`. */
const LANES: Record<string, number> = { one: 1, two: 1, three: 1, wide: 2, wider: 3 };
const NEVER = 1e9;

function dice(seed: number) {
  const random = seeded(seed);
  const pick = <Item>(items: readonly Item[]) => items[Math.floor(random() * items.length)]!;
  /** Calls one of the actions, each as often as its weight says. */
  const act = (actions: [weight: number, action: () => Promise<unknown>][]) =>
    pick(actions.flatMap(([weight, action]) => Array<typeof action>(weight).fill(action)))();
  return { pick, act };
}

const runIn = (lane: string, id: string) => newRun(id, { lane, maxRuns: LANES[lane] });

async function totals({ store }: Queue) {
  const tallies = await store.tallies(0);
  const sum = (field: 'skipped' | 'failed') => tallies.reduce((total, tally) => total + tally[field], 0);
  return { done: sum('skipped'), failed: sum('failed') };
}

/** What the store should hold of a run. `again` is a queued one that has kept its place for its next attempt. */
interface Expected {
  id: string;
  lane: string;
  state: 'scheduled' | 'queued' | 'again' | 'running' | 'retrying' | 'waiting' | 'done' | 'failed' | 'erased';
  dueAt?: number;
  cancelled?: boolean;
  approval?: string;
  claim?: Claim;
}

describeEachStore((newDatabase) => {
  it.each([1, 2, 3])('keeps its lanes, counts and tallies right through random work, with seed %i', async (seed) => {
    const queue = await openQueue(newDatabase()());
    const { store } = queue;
    const { pick, act } = dice(seed);
    /** In the order of their lanes. */
    const runs: Expected[] = [];
    const ended = { done: 0, failed: 0 };
    let now = 100;
    const having = (...states: Expected['state'][]) => runs.filter(({ state }) => states.includes(state));
    const placesTaken = (lane: string) =>
      having('again', 'running', 'retrying').filter((run) => run.lane === lane).length;
    const isUnfinished = ({ state }: Expected) => !['done', 'failed', 'erased'].includes(state);
    function end(run: Expected, state: 'done' | 'failed') {
      run.state = state;
      ended[state]++;
    }

    async function add(dueAt?: number) {
      const [id, lane] = [`${pick(['ada', 'bo', 'cy', 'di', 'ed'])}-${runs.length}`, pick(Object.keys(LANES))];
      runs.push({ id, lane, state: dueAt ? 'scheduled' : 'queued', dueAt });
      await (dueAt ? store.schedule({ ...runIn(lane, id), dueAt, most: 99 }) : store.add(runIn(lane, id)));
    }

    async function claim() {
      const claims = await queue.claim(pick([1, 2, 5]));
      for (const claim of claims) {
        const run = runs.find(({ id }) => id === claim.id)!;
        expect(['queued', 'again'], run.id).toContain(run.state);
        if (run.state === 'queued' && LANES[run.lane] === 1)
          expect(run.id).toBe(having('queued').find(({ lane }) => lane === run.lane)?.id);
        Object.assign(run, { state: 'running', claim });
        expect(placesTaken(run.lane), run.lane).toBeLessThanOrEqual(LANES[run.lane]!);
      }
      const mayStart = ({ state, lane }: Expected) => state === 'again' || placesTaken(lane) < LANES[lane]!;
      if (claims.length === 0) expect(having('queued', 'again').filter(mayStart)).toEqual([]);
    }

    async function settle(ways: readonly ('done' | 'failed' | 'again' | 'retrying' | 'waiting')[]) {
      const run = pick(runs.filter(({ claim }) => claim));
      if (!run) return;
      const [way, id] = [pick(ways), `question-${++now}`];
      const dueAt = way === 'again' ? now : now + pick([1, 30, 300]);
      if (way === 'waiting') await queue.ask(id, run.id, '', dueAt);
      const retrying = { ...DONE, status: 'queued', now, dueAt } as const;
      const waiting: Ending = { ...retrying, status: 'waiting', approvalIds: [id] };
      const ending = { done: DONE, failed: FAILED, again: retrying, retrying, waiting }[way];
      expect(await store.settle(run.claim!, ending), run.id).toBe(run.state === 'running');
      run.claim = undefined;
      if (run.state === 'erased') return;
      if (run.cancelled || way === 'done' || way === 'failed')
        end(run, way === 'failed' && !run.cancelled ? way : 'done');
      else Object.assign(run, { state: way, dueAt, approval: id });
    }

    async function release(until: number) {
      await store.release((now = until));
      const due = having('scheduled', 'retrying', 'waiting').filter(({ dueAt }) => dueAt! <= now);
      for (const run of due.sort((a, b) => a.dueAt! - b.dueAt!)) {
        if (run.state === 'scheduled') runs.push(...runs.splice(runs.indexOf(run), 1));
        run.state = run.state === 'retrying' ? 'again' : 'queued';
      }
    }

    async function decide() {
      const run = pick(having('waiting'));
      if (!run) return;
      expect(await store.decide(run.approval!, APPROVED)).toBe(true);
      run.state = 'queued';
    }

    async function retry() {
      const run = pick([...having('failed'), pick(runs)]);
      expect(await store.retry(run.id), run.id).toBe(run.state === 'failed');
      if (run.state !== 'failed') return;
      run.state = 'queued';
      ended.failed--;
    }

    async function cancel() {
      const run = pick(runs.slice(-20));
      const mayEnd = isUnfinished(run) || run.state === 'failed';
      expect(await store.cancel(run.id, now), run.id).toBe(mayEnd);
      if (run.state === 'failed') ended.failed--;
      if (run.state === 'running') run.cancelled = true;
      else if (mayEnd) end(run, 'done');
    }

    async function erase() {
      const sender = senderOf(pick(runs).id);
      const theirs = runs.filter(({ id, state }) => senderOf(id) === sender && state !== 'erased');
      expect(new Set((await queue.erase(sender)).runIds)).toEqual(new Set(theirs.map(({ id }) => id)));
      for (const run of theirs) run.state = 'erased';
    }

    await add();
    for (let step = 0; step < 400; step++) {
      await act([
        [16, () => add()],
        [4, () => add(now + pick([1, 30, 300]))],
        [24, claim],
        [24, () => settle(['done', 'done', 'failed', 'again', 'retrying', 'waiting', 'waiting'])],
        [6, () => release(now + 20)],
        [4, decide],
        [4, retry],
        [4, cancel],
        [1, erase],
      ]);
      expect(await store.counts(), `step ${step}`).toMatchObject({
        queued: having('queued', 'again', 'retrying').length,
        running: having('running').length,
        waiting: having('waiting').length,
        failed: having('failed').length,
      });
    }
    await release(NEVER);
    while (runs.some(isUnfinished)) await claim().then(() => settle(['done']));

    const stored = await store.listRuns({ limit: 1000 });
    expect(stored.map(({ id, status }) => `${id} ${status}`)).toEqual(
      having('done', 'failed').map(({ id, state }) => `${id} ${state}`),
    );
    expect(await totals(queue)).toEqual(ended);
  });
});

describePostgres('Two workers on Postgres', (newSchema) => {
  it.each([1, 2])('neither deadlock nor strand a run through random work at once, with seed %i', async (seed) => {
    const options = newSchema();
    const queues = [await openQueue(createPostgresStore(options)), await openQueue(createPostgresStore(options))];
    const { pick, act } = dice(seed);
    const senders = ['ada', 'bo', 'cy'];
    const ids = ['none'];
    const held = new Set<Claim>();
    const begun = new Set<string>();
    const lastBegun = new Map<string, number>();
    /** An erased run gives up its place while a worker may still hold it. */
    const isKept = ({ id }: Claim) => senders.includes(senderOf(id));
    const recent = () => pick(ids.slice(-25));

    function fresh() {
      ids.push(`${pick(senders)}-${ids.length}`);
      return runIn(pick(Object.keys(LANES)), ids.at(-1)!);
    }

    async function execute({ store, ask }: Queue, claim: Claim, endings: Ending[]) {
      const { id, lane, seq } = claim;
      const maxRuns = LANES[lane.replace('agent:', '')]!;
      held.add(claim);
      expect([...held].filter((other) => other.lane === lane && isKept(other)).length).toBeLessThanOrEqual(maxRuns);
      if (maxRuns === 1 && !begun.has(id) && isKept(claim)) {
        expect(seq, id).toBeGreaterThan(lastBegun.get(lane) ?? 0);
        lastBegun.set(lane, seq);
      }
      begun.add(id);
      await ask(id);
      held.delete(claim);
      const ending = { ...pick(endings), now: 200, approvalIds: [id] };
      expect((await store.settle(claim, ending)) || !isKept(claim), id).toBe(true);
    }

    async function work(queue: Queue, endings: Ending[]) {
      const claims = await queue.claim(pick([1, 3, 8]));
      await Promise.all(claims.map((claim) => execute(queue, claim, endings)));
      return claims.length;
    }

    const retrying = { ...DONE, status: 'queued', dueAt: 500 } as const;
    const waiting: Ending = { ...retrying, status: 'waiting', approvalIds: [] };
    async function actor(queue: Queue) {
      const { store } = queue;
      for (let step = 0; step < 80; step++) {
        await act([
          [20, () => store.add(fresh())],
          [4, () => store.schedule({ ...fresh(), dueAt: 500, most: 99 })],
          [20, () => work(queue, [DONE, DONE, FAILED, retrying, { ...retrying, dueAt: 0 }, waiting, waiting])],
          [6, () => store.release(500)],
          [6, () => store.decide(recent(), APPROVED)],
          [6, () => store.retry(recent())],
          [3, () => store.cancel(recent(), 200)],
          [1, () => queue.cancelFrom(pick(senders), `${ids.length}`, 200)],
          [1, () => queue.erase(senders.splice(senders.indexOf(pick(senders)), 1, `person${ids.length}x${step}`)[0]!)],
        ]);
      }
    }
    const results = await Promise.allSettled([...queues, ...queues, ...queues].map(actor));
    expect(results.filter(({ status }) => status === 'rejected')).toEqual([]);
    await queues[0]!.store.release(NEVER);
    while ((await work(queues[0]!, [DONE])) > 0);

    expect(await rowsOf(options, 'SELECT * FROM $schema.queue')).toEqual([]);
    expect(await rowsOf(options, 'SELECT * FROM $schema_queue.job')).toEqual([]);
    // A run that was erased before it ended has the erasure's time, and is in no tally.
    const [{ count }] = await rowsOf(options, 'SELECT count(*)::int FROM $schema.runs WHERE finished_at = 200');
    const { done, failed } = await totals(queues[0]!);
    expect(done + failed).toBe(count);
  });
});
