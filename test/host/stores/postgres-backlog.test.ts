import { createPostgresStore } from 'chatlane/postgres';
import pg from 'pg';
import { expect, it, onTestFinished, vi } from 'vitest';
import { until } from '../support/rig.js';
import { describePostgres, sql } from '../support/stores.js';

type Options = Parameters<typeof createPostgresStore>[0];
/** More than a fetch is shown at first. */
const MANY = 600;
const DONE = { status: 'done', now: 2, attempts: 1 } as const;
const named = (lane: string, count: number) => Array.from({ length: count }, (_, index) => `${lane}${index}`);
const idsOf = (claims: { id: string }[]) => claims.map(({ id }) => id).sort();

async function open(options: Options) {
  const store = createPostgresStore(options);
  await store.open({ wake() {}, report() {} });
  onTestFinished(() => store.close());
  const add = (id: string, lane = id) =>
    store.add({ id, lane, maxRuns: 1, createdAt: 1, request: { agent: 'agent' } as never });
  return { store, add, claim: (limit: number) => store.claim('agent', limit) };
}

describePostgres('A backlog on Postgres', (newSchema) => {
  it('runs the chats behind a flood from one chat, each in order, also after a process has died', async () => {
    const options = newSchema();
    const [dying, heir] = [await open(options), await open(options)];
    await dying.add('flood', 'flood');
    for (const id of named('flood', MANY)) await dying.add(id, 'flood');
    for (const id of ['a1', 'a2', 'b1', 'c1', 'b2']) await dying.add(id, id[0]);

    expect(idsOf(await dying.claim(1))).toEqual(['flood']);
    expect(idsOf(await dying.claim(2))).toEqual(['a1', 'b1']);
    expect(idsOf(await heir.claim(1))).toEqual(['c1']);

    await dying.store.close();
    const jobs = `${options.schema}_queue.job`;
    const age = `UPDATE ${jobs} SET heartbeat_on = now() - interval '1h' WHERE data->>'runId' IN ('flood', 'a1', 'b1')`;
    await sql(options.connectionString, age);
    await until(
      async () => (await sql(options.connectionString, `SELECT FROM ${jobs} WHERE state = 'retry'`)).rowCount === 3,
    );

    const resumed = await heir.claim(3);
    expect(idsOf(resumed)).toEqual(['a1', 'b1', 'flood']);
    for (const claim of resumed) if (claim.id !== 'flood') await claim.settle(DONE);
    expect(idsOf(await heir.claim(3))).toEqual(['a2', 'b2']);
  });

  it('takes the oldest chats first, and one that comes back before them', async () => {
    const { store, add, claim } = await open(newSchema());
    for (const id of named('chat', MANY)) await add(id);

    const [first] = await claim(1);
    await first!.settle({ status: 'failed', now: 2, attempts: 1 });
    expect(idsOf(await claim(3))).toEqual(['chat1', 'chat2', 'chat3']);
    await store.retry('chat0');
    expect(idsOf(await claim(2))).toEqual(['chat0', 'chat4']);
  });

  it('does not read all of the queue for a claim, even just after a burst', async () => {
    const options = newSchema();
    const { add, claim } = await open(options);
    await add('first');
    await sql(
      options.connectionString,
      `INSERT INTO ${options.schema}_queue.job (name, data, policy, singleton_key, created_on)
       SELECT 'agent', '{}', 'key_strict_fifo', chat, clock_timestamp() FROM generate_series(1, 20000) AS chat`,
    );
    const query = vi.spyOn(pg.Pool.prototype, 'query');
    onTestFinished(() => query.mockRestore());
    await claim(10);

    const fetches = query.mock.calls.map(([text]) => `${text}`).filter((text) => text.includes('strict_fifo_heads'));
    expect(fetches).toHaveLength(1);
    const { rows } = await sql(options.connectionString, `EXPLAIN (ANALYZE, FORMAT JSON) ${fetches[0]}`);
    const counts = JSON.stringify(rows).match(/(?<="Actual Rows":)\d+/g)!;
    expect(Math.max(...counts.map(Number))).toBeLessThan(MANY);
  });
});
