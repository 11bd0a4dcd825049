import { createPostgresStore } from 'chatlane/postgres';
import { PgBoss } from 'pg-boss';
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { gate } from '../../support/channel.js';
import { hasLocalPostgres, startPostgres } from '../support/postgres.js';
import { startProxy } from '../support/proxy.js';
import { begin, countBlocked, DONE, holdLocks, named, openQueue, rowsOf, type Schema } from '../support/queue.js';
import { agentThat, source, startRig, until } from '../support/rig.js';
import { sql } from '../support/stores.js';

describe.skipIf(!hasLocalPostgres)('Postgres', () => {
  let server: ReturnType<typeof startPostgres>;
  let schemas = 0;
  beforeAll(() => void (server = startPostgres()));
  afterAll(() => server.remove());
  afterEach(() => void vi.useRealTimers().restoreAllMocks());

  /** Leases are timed by the system's timers and by the server, so both are moved on. */
  const fakeTimers = () =>
    vi.useFakeTimers({
      toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
      shouldAdvanceTime: true,
    });
  const ageLeases = (schema: string) =>
    sql(server.url, `UPDATE ${schema}_queue.job SET heartbeat_on = now() - interval '12s' WHERE state = 'active'`);

  /** An agent that replies, hangs in its first attempt, and replies again. */
  async function setUp() {
    const schema = `outage_${++schemas}`;
    const hanging = gate<AbortSignal>();
    let calls = 0;
    const agent = agentThat(async (_, context) => {
      await source(context).emit({ body: 'one' });
      if (++calls === 1) await new Promise(() => hanging.open(context.signal));
      await source(context).emit({ body: 'two' });
    });
    const start = async () => {
      const proxy = await startProxy(server.url);
      const store = () => createPostgresStore({ connectionString: proxy.url, schema });
      return { proxy, rig: await startRig(store, { agents: [agent], maxAttempts: 1, stopTimeoutMs: 25_000 }) };
    };
    const first = await start();
    await first.rig.send();
    const status = "coalesce(state, CASE failed WHEN 1 THEN 'failed' ELSE 'done' END) AS status";
    const run = async () =>
      (await sql(server.url, `SELECT ${status}, attempts FROM ${schema}.runs LEFT JOIN ${schema}.queue USING (seq)`))
        .rows[0];
    const ended = (...rigs: (typeof first.rig)[]) =>
      until(async () => {
        for (const rig of rigs) await rig.clock.advance(1000);
        await vi.advanceTimersByTimeAsync(100);
        const now = await run();
        return /done|failed/.test(now.status) && now;
      });
    return { ...first, schema, start, run, ended, signal: await hanging.opened };
  }

  it('spends no attempt on 12 s away, when the first worker gives the run back late', async () => {
    fakeTimers();
    const { rig, proxy, signal, ended } = await setUp();
    proxy.down();
    await vi.advanceTimersByTimeAsync(12_000);
    expect(signal.reason).toMatchObject({ name: 'Interruption' });
    proxy.up();

    expect(await ended(rig)).toEqual({ status: 'done', attempts: 1 });
    expect(rig.texts()).toEqual(['one', 'two']);
  });

  it('spends no attempt on 12 s away, when another worker claims the run first', async () => {
    fakeTimers();
    const { rig, proxy, schema, start, run, ended } = await setUp();
    const other = await start();
    proxy.down();
    other.proxy.down();
    await vi.advanceTimersByTimeAsync(12_000);
    await ageLeases(schema);
    other.proxy.up();
    expect(await ended(other.rig)).toEqual({ status: 'done', attempts: 1 });

    proxy.up();
    await rig.clock.advance(1000);
    await rig.engine.stop();
    expect(await run()).toEqual({ status: 'done', attempts: 1 });
    expect([rig.texts(), other.rig.texts()]).toEqual([['one'], ['two']]);
  });

  it('spends an attempt when the process itself stood still', async () => {
    fakeTimers();
    const { rig, schema, signal, ended } = await setUp();
    // The server answers, but renews the lease no more.
    await sql(server.url, `UPDATE ${schema}_queue.job SET retry_count = retry_count + 1`);
    await until(async () => {
      await vi.advanceTimersByTimeAsync(300);
      await rig.engine.runs.list();
      return signal.aborted;
    });

    expect(await ended(rig)).toEqual({ status: 'failed', attempts: 1 });
  });

  /** Lets more than a lease's time pass, and sees each heartbeat of the newest job arrive. */
  async function outlastLease(options: Schema) {
    const newest = 'SELECT heartbeat_on::text AS at FROM $schema_queue.job ORDER BY created_on DESC LIMIT 1';
    const lastBeat = async () => (await rowsOf(options, newest))[0].at;
    for (let beat = 0; beat < 4; beat++) {
      const before = await lastBeat();
      await vi.advanceTimersByTimeAsync(3000);
      await until(async () => (await lastBeat()) !== before);
    }
  }

  it('keeps a lease, and does the work of a `once` once, while reads of a chat hold every connection', async () => {
    fakeTimers();
    const options = { connectionString: server.url, schema: `outage_${++schemas}` };
    const [began, go] = [gate<AbortSignal>(), gate()];
    let calls = 0;
    const agent = agentThat(async (body, context) => {
      await context.once('pay', async () => {
        calls++;
        began.open(context.signal);
        await go.opened;
      });
      await source(context).emit({ body });
    });
    const rig = await startRig(() => createPostgresStore(options), { agents: [agent] });
    await rig.send('paid');
    const signal = await began.opened;
    const [run] = await rig.engine.runs.list();
    const release = await holdLocks(options, 'LOCK $schema.messages');
    const reads = Promise.allSettled(named('', 200).map(() => rig.engine.chats.transcript(run!.address)));
    await until(async () => (await countBlocked(options)) >= 10);

    await outlastLease(options).finally(release).finally(go.open);
    expect(signal.aborted).toBe(false);
    await reads;
    await until(() => rig.clock.advance(1000).then(async () => (await rig.statuses())[0] === 'done'));
    expect({ calls, texts: rig.texts() }).toEqual({ calls: 1, texts: ['paid'] });
  });

  it("keeps every lease while a run's ending waits for a lock", async () => {
    fakeTimers();
    const options = { connectionString: server.url, schema: `outage_${++schemas}` };
    const { store, add, claim } = await openQueue(createPostgresStore(options));
    await add(['ending', 'running']);
    const claims = await claim();
    const release = await holdLocks(options, 'LOCK $schema.tallies');
    const { result } = await begin(options, () => store.settle(claims[0]!, DONE));

    await outlastLease(options).finally(release);
    expect(claims.map(({ job }) => job!.lost.aborted)).toEqual([false, false]);
    expect(await result).toBe(true);
  });

  /** Claims that many runs, oldest first. */
  async function holdRuns(count: number) {
    fakeTimers();
    const options = { connectionString: server.url, schema: `outage_${++schemas}` };
    const queue = await openQueue(createPostgresStore(options));
    await queue.add(named('run', count));
    const claims = await queue.claim(count);
    // The first statement lets `countBlocked` see whose lock it is.
    const lockJob = ({ ticket }) =>
      holdLocks(options, `SELECT FROM $schema.pauses; SELECT FROM $schema_queue.job WHERE id = '${ticket}' FOR UPDATE`);
    return { ...queue, options, claims, lockJob };
  }

  it('renews all leases with one statement, and queues no more behind a slow one', async () => {
    const { options, claims, lockJob } = await holdRuns(30);
    const release = await lockJob(claims[0]!);
    const touch = vi.spyOn(PgBoss.prototype, 'touch');
    await vi.advanceTimersByTimeAsync(6000);
    expect(touch).toHaveBeenCalledTimes(1);

    await release();
    await touch.mock.results[0]!.value;
    await outlastLease(options);
    expect(claims.filter(({ job }) => job!.lost.aborted)).toEqual([]);
  });

  it('deletes no job while its heartbeat is under way', async () => {
    const { store, options, claims, lockJob } = await holdRuns(2);
    const release = await lockJob(claims[1]!);
    await vi.advanceTimersByTimeAsync(3000);
    const deleteJob = vi.spyOn(PgBoss.prototype, 'deleteJob');
    const settled = store.settle(claims[0]!, DONE);
    // The tallies are the ending's last write before that.
    const wrote = "SELECT FROM pg_stat_activity WHERE state = 'idle in transaction' AND query LIKE '%$schema%tallies%'";
    await until(async () => deleteJob.mock.calls.length > 0 || (await rowsOf(options, wrote)).length > 0);
    await rowsOf(options, 'SELECT');
    expect(deleteJob).not.toHaveBeenCalled();

    await release();
    expect(await settled).toBe(true);
  });

  it("keeps the other leases while a job's deletion waits", async () => {
    const { store, options, claims, lockJob } = await holdRuns(2);
    const release = await lockJob(claims[0]!);
    const { result } = await begin(options, () => store.settle(claims[0]!, DONE));

    await outlastLease(options).finally(release);
    expect(claims[1]!.job!.lost.aborted).toBe(false);
    expect(await result).toBe(true);
  });

  it('renews no lease that has gone to another process', async () => {
    const { options, claims } = await holdRuns(2);
    await rowsOf(options, `UPDATE $schema_queue.job SET retry_count = 1 WHERE id = '${claims[0]!.ticket}'`);

    await outlastLease(options);
    expect(claims.map(({ job }) => job!.lost.aborted)).toEqual([true, false]);
  });

  it('renews only the later of two deliveries of a job to one process', async () => {
    const { options, claims, claim } = await holdRuns(1);
    const again = await until(async () => {
      await ageLeases(options.schema);
      await vi.advanceTimersByTimeAsync(100);
      return (await claim())[0];
    });
    claims[0]!.job!.lost.addEventListener('abort', () => claims[0]!.job!.drop());

    await outlastLease(options);
    await outlastLease(options);
    expect([claims[0]!, again].map(({ job }) => job!.lost.aborted)).toEqual([true, false]);
  });

  it('stops by the deadline while frozen, leaves no connection, and spends no attempt', async () => {
    fakeTimers();
    const { rig, proxy, schema, run, ended } = await setUp();
    proxy.freeze();
    const stopped = rig.engine.stop();
    await rig.clock.advance(24_000);
    await vi.advanceTimersByTimeAsync(1000);
    await stopped;
    await until(() => proxy.connections() === 0);
    expect(rig.errors.map(({ message }) => message)).toEqual(
      expect.arrayContaining([expect.stringContaining('cut off'), expect.stringContaining("the store's answers")]),
    );

    proxy.up();
    await until(async () => (await run()).status === 'ready');
    await ageLeases(schema);
    await rig.restart();
    expect(await ended(rig)).toEqual({ status: 'done', attempts: 1 });
    expect(rig.texts()).toEqual(['one', 'two']);
  });
});
