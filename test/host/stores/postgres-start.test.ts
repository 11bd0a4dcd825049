import { createPostgresStore } from 'chatlane/postgres';
import { PgBoss } from 'pg-boss';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { failureOf } from '../../support/channel.js';
import { testApp } from '../support/app.js';
import { hasLocalPostgres, startPostgres } from '../support/postgres.js';
import { runApp, runProgram } from '../support/program.js';
import { startProxy } from '../support/proxy.js';
import { NO_HOOKS } from '../support/queue.js';
import { until } from '../support/rig.js';
import { savedFormat } from '../support/saved-format.js';
import { describePostgres, sql, tempFolder } from '../support/stores.js';

type Options = Parameters<typeof createPostgresStore>[0];

/** An app that has begun to start. `outcome` is its error, if it fails. */
function starting(options: Options) {
  const parts = testApp({ store: createPostgresStore(options) });
  const status = async (path: string) => (await fetch(parts.app.url + path)).status;
  return {
    ...parts,
    outcome: failureOf(parts.app.start()),
    waiting: () => until(() => parts.errors.length > 0),
    probes: () => Promise.all(['/health', '/ready'].map(status)),
  };
}

const nowhere = () => `postgres://owner:hunter2@/app?host=${tempFolder()}`;

describe.skipIf(!hasLocalPostgres)('a start while Postgres is away', () => {
  let server: ReturnType<typeof startPostgres>;
  beforeAll(() => void (server = startPostgres()));
  afterAll(() => server.remove());

  it('waits, says so once, and goes on when the server is back', async () => {
    server.down();
    const { app, outcome, waiting, probes, send, texts, errors } = starting({ connectionString: server.url });
    await waiting();
    const meanwhile = [...(await probes()), await send('early')];
    server.up();

    expect(meanwhile).toEqual([503, 503, 503]);
    expect([await outcome, await probes(), await send('hello')]).toEqual([undefined, [200, 200], 200]);
    await app.engine.idle();
    expect(texts()).toEqual(['hello']);
    expect(errors).toMatchObject([{ message: expect.stringMatching(/connect E.*waits up to a minute/) }]);
  });

  it('gives up after a minute, with the cause', async () => {
    const proxy = await startProxy(server.url);
    proxy.down();
    const { app, outcome, waiting, clock, errors } = starting({ connectionString: proxy.url });
    await waiting();
    await clock.advance(60_000);

    expect((await outcome).message).toMatch(/cannot use schema "chatlane": .*(terminated|ECONNRESET|EPIPE)/);
    expect([errors.length, app.url]).toEqual([1, undefined]);
  });

  it.each([
    ['database', '/postgres?', '/other?', 'database "other" does not exist'],
    ['user', 'postgres@', 'other@', 'role "other" does not exist'],
  ])('fails at once with a wrong %s', async (_, right, wrong, reason) => {
    const { outcome, errors } = starting({ connectionString: server.url.replace(right, wrong) });

    expect([(await outcome).message, errors]).toEqual([expect.stringContaining(reason), []]);
  });

  it('fails at once with a wrong password', async () => {
    const rules = "SELECT 'local all guarded scram-sha-256' UNION ALL SELECT 'local all all trust'";
    const [{ hba_file }] = (await sql(server.url, 'SHOW hba_file')).rows;
    await sql(server.url, `CREATE USER guarded PASSWORD 'right'; COPY (${rules}) TO '${hba_file}'`);
    server.down();
    server.up();
    const { outcome, errors } = starting({ connectionString: server.url.replace('postgres@', 'guarded:wrong@') });

    expect([(await outcome).message, errors]).toEqual([expect.stringContaining('password authentication failed'), []]);
  });

  it('is ended by a stop, also while the server is frozen, and can be made again', async () => {
    const proxy = await startProxy(server.url);
    proxy.freeze();
    const { app, outcome, errors, probes } = starting({ connectionString: proxy.url });
    await until(() => proxy.connections() > 0);
    const stopped = app.stop();
    // The driver would wait for 10 s.
    await until(() => proxy.connections() === 0, 5000);

    expect([await stopped, await outcome, errors]).toEqual([undefined, undefined, []]);
    proxy.up();
    await app.start();
    expect(await probes()).toEqual([200, 200]);
  });
});

it('leaves the store usable after a stop between two tries', async () => {
  const { app, outcome, waiting } = starting({ connectionString: nowhere() });
  await waiting();
  await app.stop();
  expect(await outcome).toBeUndefined();

  const [first, second] = [await failureOf(app.engine.stats()), await failureOf(app.engine.stats())];
  expect(first.message).toContain('connect ENOENT');
  expect(second.cause).not.toBe(first.cause);
});

describe('the command', () => {
  it('says that it waits, without the password, and ends on a signal', async () => {
    const { child, printed, ended } = runApp('test/host/support/postgres-app.ts', { DATABASE_URL: nowhere() });
    await printed(/connect ENOENT.*waits up to a minute/);
    child.kill('SIGTERM');

    expect(await ended).toEqual({ code: 0, output: expect.not.stringMatching(/hunter2|Listening|Started/) });
  });

  it('does not wait for a question', async () => {
    const { code, output } = await runProgram('src/host/cli.ts', ['stats', '--db', nowhere()]).ended;

    expect([code, output]).toEqual([1, expect.stringMatching(/^The Postgres store cannot .* ENOENT \S+\n$/)]);
  });
});

describePostgres('a start beside an older release', (newSchema) => {
  /** A database of that format, with pg-boss as its workers start it. */
  async function olderRelease(format: number, settings = {}) {
    const options = await savedFormat(format).loadPostgres(newSchema());
    const { connectionString, schema } = options;
    const ask = async (text: string) => (await sql(connectionString, text)).rows;
    const intervals = { superviseIntervalSeconds: 1, monitorIntervalSeconds: 1 };
    // Without the killed worker that left this database.
    await ask(`DELETE FROM ${schema}_queue.instance`);
    const worker = await new PgBoss({ connectionString, schema: `${schema}_queue`, ...intervals, ...settings }).start();
    onTestFinished(() => worker.stop());
    return { options, ask, queue: `${schema}_queue` };
  }

  async function refusal(settings: object, change?: string) {
    const { options, ask, queue } = await olderRelease(2, settings);
    if (change) await ask(`UPDATE ${queue}.instance SET ${change}`);
    const store = createPostgresStore(options);
    return (await failureOf(store.open(NO_HOOKS, { guest: false }).then(() => store.close())))?.message;
  }

  const stalled = { superviseIntervalSeconds: 3600 };
  const unconnected = "application_name = 'no connection has this name'";

  it.each([
    ['a worker', true, {}, undefined],
    ['a stalled worker', true, stalled, undefined],
    ['a worker behind a pooler', true, stalled, unconnected],
    ['a worker whose heartbeat has stopped', false, stalled, "heartbeat_on = now() - interval '91s'"],
    ['a script', false, { supervise: false }, undefined],
  ])('takes %s for a worker: %s', async (_, isWorker, settings, change) => {
    expect(await refusal(settings, change)).toEqual(isWorker ? expect.stringContaining('an older release') : undefined);
  });
});
