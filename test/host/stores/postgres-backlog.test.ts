import { createPostgresStore } from 'chatlane/postgres';
import pg from 'pg';
import { expect, it, onTestFinished, vi } from 'vitest';
import { DONE, FAILED, idsOf, named, openQueue, rowsOf, type Schema } from '../support/queue.js';
import { until } from '../support/rig.js';
import { describePostgres } from '../support/stores.js';

const MANY = 600;
const open = (options: Schema) => openQueue(createPostgresStore(options));

describePostgres('A backlog on Postgres', (newSchema) => {
  it('runs the chats behind a flood from one chat, each in order, also after a process has died', async () => {
    const options = newSchema();
    const [dying, heir] = [await open(options), await open(options)];
    await dying.add(['flood', ...named('flood', MANY)], { lane: 'flood' });
    for (const id of ['a1', 'a2', 'b1', 'c1', 'b2']) await dying.add([id], { lane: id[0] });

    expect(idsOf(await dying.claim(1))).toEqual(['flood']);
    expect(idsOf(await dying.claim(2))).toEqual(['a1', 'b1']);
    expect(idsOf(await heir.claim(1))).toEqual(['c1']);

    await dying.store.close();
    const theirs = "SELECT seq FROM $schema.runs WHERE id IN ('flood', 'a1', 'b1')";
    await rowsOf(
      options,
      `UPDATE $schema_queue.job SET heartbeat_on = now() - interval '1h' WHERE (data->>'seq')::int IN (${theirs})`,
    );
    await until(
      async () => (await rowsOf(options, "SELECT FROM $schema_queue.job WHERE state = 'retry'")).length === 3,
    );

    const resumed = await heir.claim(3);
    expect(idsOf(resumed).sort()).toEqual(['a1', 'b1', 'flood']);
    for (const claim of resumed) if (claim.id !== 'flood') await heir.store.settle(claim, DONE);
    expect(idsOf(await heir.claim(3)).sort()).toEqual(['a2', 'b2']);
  });

  it('takes the oldest chats first, and one that comes back before them', async () => {
    const { store, add, claim } = await open(newSchema());
    await add(named('chat', MANY, 0));

    const [first] = await claim(1);
    await store.settle(first!, FAILED);
    expect(idsOf(await claim(3))).toEqual(['chat1', 'chat2', 'chat3']);
    await store.retry('chat0');
    expect(idsOf(await claim(2))).toEqual(['chat0', 'chat4']);
  });

  /** Claims, stores and ends runs just after a burst. Returns the statements that read over 100 rows. */
  async function costlyStatements(analyzed: string[]) {
    const options = newSchema();
    const { store, add, claim, looked } = await open(options);
    await add(['flood-1']);
    for (const table of analyzed) await rowsOf(options, `ANALYZE ${table}`);
    await rowsOf(
      options,
      `INSERT INTO $schema.runs (id, agent, lane, max_runs, sender, created_at, request)
         SELECT n, agent, n, 1, sender, 1, request FROM $schema.runs, generate_series(2, 20000) AS n;
       INSERT INTO $schema.queue (seq, agent, adapter, lane, max_runs, sender, thread, state, rank, ticket)
         SELECT seq, agent, 'test', lane, 1, sender, 0, 'ready', seq, gen_random_uuid() FROM $schema.runs WHERE seq > 1;
       INSERT INTO $schema_queue.job (id, name, data, priority, group_id, policy)
         SELECT ticket::uuid, 'runs/agent', json_build_object('seq', seq, 'lane', lane), -rank, adapter, 'standard' FROM $schema.queue WHERE seq > 1`,
    );
    const mostRows = watchPlans(options);

    const claims = await claim(10);
    await add(['flood-2']);
    // The second look begins when the first has read all that it needs.
    await looked().then(looked);
    await Promise.all(claims.map((run) => store.settle(run, DONE)));

    expect(idsOf(claims)).toEqual(['flood-1', ...named('', 9, 2)]);
    expect(mostRows.size).toBeGreaterThan(5);
    return [...mostRows].filter(([, rows]) => rows > 100);
  }

  it('reads few rows to claim, store and end a run, even just after a burst', async () => {
    expect(await costlyStatements([])).toEqual([]);
  });

  it('does so when our tables were last analyzed while nearly empty', async () => {
    expect(await costlyStatements(['$schema.runs', '$schema.queue'])).toEqual([]);
  });
});

/** Tries out each statement that touches a run or a job before it is run, and notes the most rows that a part of its plan read. */
function watchPlans({ schema }: Schema) {
  const mostRows = new Map<string, number>();
  const { query } = pg.Client.prototype as { query: (...args: unknown[]) => Promise<pg.QueryResult> };
  const rowsIn = (plan: any): number =>
    Math.max(
      (plan['Actual Rows'] + (plan['Rows Removed by Filter'] ?? 0)) * plan['Actual Loops'],
      ...(plan.Plans ?? []).map(rowsIn),
    );
  const ours = new RegExp(
    `"${schema}"\\.|SKIP LOCKED.*started_on = |DELETE FROM ${schema}_queue.job\\w*\\s+WHERE name = \\$1`,
    's',
  );

  const spy = vi.spyOn(pg.Client.prototype, 'query').mockImplementation(async function (
    this: pg.Client,
    ...args: any[]
  ) {
    const [text, values] = args;
    if (ours.test(text)) {
      const isInside = await query.call(this, 'SAVEPOINT trial').then(
        () => true,
        () => false,
      );
      if (!isInside) await query.call(this, 'BEGIN');
      const { rows } = await query.call(this, `EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values);
      await query.call(this, isInside ? 'ROLLBACK TO trial' : 'ROLLBACK');
      mostRows.set(text, rowsIn(rows[0]['QUERY PLAN'][0].Plan));
    }
    return query.apply(this, args);
  } as never);
  onTestFinished(() => spy.mockRestore());
  return mostRows;
}
