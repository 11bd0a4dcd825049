import { join } from 'node:path';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { expect, it } from 'vitest';
import { APPROVED, DONE, FAILED, idsOf, NO_HOOKS, named, newRun, openQueue, waitingFor } from '../support/queue.js';
import { savedFormat } from '../support/saved-format.js';
import { describeEachStore, describePostgres, tempFolder } from '../support/stores.js';

describeEachStore((newDatabase) => {
  it('lets another person in behind one run of a sender who started 500 threads', async () => {
    const { store, add, claim } = await openQueue(newDatabase()());
    await add(named('flood-', 500));
    const running = await claim(100);
    await add(['ada']);
    await Promise.all(running.map((run) => store.settle(run, DONE)));

    expect(idsOf(running)).toEqual(named('flood-', 100));
    expect(idsOf(await claim(3))).toEqual(['flood-101', 'ada', 'flood-102']);
  });

  it('has senders take turns, also across a restart', async () => {
    const openStore = newDatabase();
    const before = await openQueue(openStore());
    await before.add(named('a-', 6));
    await before.serve(3);
    await before.store.close();
    const { add, serve } = await openQueue(openStore());
    await add([...named('b-', 3), 'c-1']);

    expect(await serve()).toEqual(['a-4', 'b-1', 'c-1', 'a-5', 'b-2', 'a-6', 'b-3']);
  });

  it('does not starve a flood under a steady stream of other people', async () => {
    const { add, serve } = await openQueue(newDatabase()());
    await add(named('flood-', 5));
    const served: string[] = [];
    for (const person of named('person', 20)) {
      await add([person]);
      served.push(...(await serve(1)));
    }

    expect(served.filter((id) => id.startsWith('flood'))).toEqual(named('flood-', 5));
  });

  it('serves one message from each sender in the order of arrival, also when an old run comes back', async () => {
    const { store, add, claim, serve } = await openQueue(newDatabase()());
    await add(['old']);
    await store.settle((await claim())[0]!, FAILED);
    for (const person of named('early', 3)) await add([person]).then(() => serve());
    await add(named('person', 3));
    await store.retry('old');
    await serve(1);
    await add(named('person', 2, 4));

    expect(await serve()).toEqual(named('person', 5));
  });

  it("keeps a group's order, and does not hold it against those who write there after a flood", async () => {
    const { add, serve } = await openQueue(newDatabase()());
    await add(named('flood-', 3));
    await add(['flood-4'], { lane: 'group' });
    await add(['ada-1', 'bo-1'], { lane: 'group' });
    await add(['ada-2']);

    expect(await serve()).toEqual(['flood-1', 'ada-2', 'flood-2', 'flood-3', 'flood-4', 'ada-1', 'bo-1']);
  });

  it("keeps a group's order when its oldest run is far back in the queue", async () => {
    const { add, claim } = await openQueue(newDatabase()());
    await add(named('flood-', 600));
    await add(['flood-601', 'ada'], { lane: 'group' });

    expect(idsOf(await claim(3))).toEqual(named('flood-', 3));
  });

  it.each([0, 1])('puts no newcomer behind what waits in the chats of a flood, after %i runs', async (earlier) => {
    const { store, add, claim, serve } = await openQueue(newDatabase()());
    await add(named('early', earlier)).then(() => serve());
    for (const chat of [0, 1, 2]) await add(named('flood-', 10, 10 * chat + 1), { lane: `chat${chat}` });
    const running = await claim(3);
    await add(['ada']);
    await Promise.all(running.map((run) => store.settle(run, DONE)));

    expect(idsOf(await claim(2))).toEqual(['flood-2', 'ada']);
  });

  it.each(['retry', 'approval', 'next attempt'])('keeps a run ahead that comes back for its %s', async (way) => {
    const { store, add, ask, claim, serve } = await openQueue(newDatabase()());
    await add(named('flood-', 3), { lane: 'chat' });
    await add(['flood-4']);
    const run = (await claim(2))[1]!;
    await ask(run.id);
    await add(['ada']);
    if (way === 'retry') await store.settle(run, FAILED).then(() => store.retry(run.id));
    else if (way === 'approval') await store.settle(run, waitingFor(run.id)).then(() => store.decide(run.id, APPROVED));
    else await store.settle(run, { ...DONE, status: 'queued', dueAt: 101 }).then(() => store.release(101));

    expect(await serve()).toEqual(['flood-4', 'ada']);
  });

  it('gives scheduled runs their turns when they fall due', async () => {
    const { store, add, serve } = await openQueue(newDatabase()());
    for (const id of named('reminder-', 3)) await store.schedule({ ...newRun(id), dueAt: 5, most: 9 });
    await add(named('flood-', 4));
    await serve(2);
    await store.release(5);
    await add(['ada']);

    expect(await serve()).toEqual(['flood-3', 'reminder-1', 'ada', 'flood-4', 'reminder-2', 'reminder-3']);
  });

  it("counts neither a sender's cancelled runs nor those of another agent", async () => {
    const { store, add, serve } = await openQueue(newDatabase()());
    await add(named('ada-', 3), { agent: 'other' });
    await add(named('ada-', 3, 4));
    for (const id of named('ada-', 3, 4)) await store.cancel(id, 2);
    await add([...named('flood-', 3), 'ada-7']);

    expect(await serve()).toEqual(['flood-1', 'ada-7', 'flood-2', 'flood-3']);
  });
});

it.each([1, 2])('keeps the order of the runs that SQLite stored in format %i', async (version) => {
  const { store, serve } = await openQueue(createSqliteStore(savedFormat(version).loadSqlite()), 'scribe');
  await store.release(Date.UTC(2030, 0, 1, 0, 1));
  const queued = idsOf(await store.listRuns({ agent: 'scribe', status: 'queued', limit: 99 }));

  expect(queued.length).toBeGreaterThanOrEqual(5);
  expect(await serve()).toEqual(queued);
});

it("gives a script's runs their turns, however far the bot has got since its last call", async () => {
  const path = join(tempFolder(), 'runs.sqlite');
  const { add, serve } = await openQueue(createSqliteStore({ path }));
  const script = createSqliteStore({ path });
  async function trigger(ids: string[]) {
    await script.open(NO_HOOKS, { guest: true });
    for (const id of ids) await script.add(newRun(id));
    await script.close();
  }
  await add(named('flood-', 9));
  await trigger(['script-1']);
  await serve(6);
  await trigger(['script-2', 'script-3']);

  expect(await serve(4)).toEqual(['flood-6', 'script-2', 'flood-7', 'script-3']);
});

describePostgres('Two workers on Postgres', (_, emptySchema) => {
  async function twoWorkers() {
    const options = emptySchema();
    return [await openQueue(createPostgresStore(options)), await openQueue(createPostgresStore(options))] as const;
  }

  it('let another person in behind one run from each of them, when a flood has reached both', async () => {
    const [one, two] = await twoWorkers();
    for (const [index, id] of named('flood-', 60).entries()) await (index % 2 ? two : one).add([id]);
    await one.serve(10);
    await two.serve(10);
    await one.looked();
    await one.add(['ada']);
    await two.add(['bo']);

    expect(await one.serve(4)).toEqual(['flood-21', 'flood-22', 'ada', 'bo']);
  });

  it('let another person in whose worker has claimed nothing since an earlier flood', async () => {
    const [busy, free] = await twoWorkers();
    await busy.add(named('earlier-', 30));
    await busy.serve(20);
    await free.serve();
    await free.add(named('flood-', 30));
    await busy.looked();
    await busy.add(['ada']);

    expect((await free.serve()).indexOf('ada')).toBe(1);
  });

  it('keep a flood that reaches a new worker behind a person who is waiting', async () => {
    const [old, fresh] = await twoWorkers();
    await old.add(named('earlier-', 30));
    await old.serve(20);
    await old.add(['ada']);
    await fresh.add(named('flood-', 30));

    expect((await old.serve()).indexOf('ada')).toBe(1);
  });
});
