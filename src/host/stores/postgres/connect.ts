import { forwardAbort } from '../../../core/abort.js';
import { toError } from '../../../core/errors.js';
import { importPeer } from '../../peers.js';
import { type Connection, type Role, UnreachableError } from '../driver.js';
import { FORMAT } from '../schema.js';
import { createDatabase, inIndexOrder } from './database.js';
import { INSTANCE_NAME, readFormat, upgrade } from './format.js';
import { PgBossJobs } from './jobs.js';
import { isOutage, OutageDetector } from './outages.js';
import { Sockets } from './sockets.js';

const REPORT_EVERY_MS = 60_000;
/** Says of the runs that could not be settled that their process did not die. They go on when their leases end. */
const GIVE_BACK = `UPDATE $schema.queue SET state = 'ready', claims = claims - 1 FROM $given(seq bigint, ticket text, delivery integer)
  WHERE queue.seq = given.seq AND queue.ticket = given.ticket AND queue.delivery = given.delivery AND state = 'running'`;

export function loadDrivers() {
  return importPeer(() => Promise.all([import('pg'), import('pg-boss')]), 'The Postgres store', 'pg pg-boss@12');
}

/** Opens the pools, migrates, and starts pg-boss in a schema beside ours. A guest does not supervise it. */
export async function connect(
  { connectionString, schema }: { connectionString: string; schema: string },
  { guest, stopping }: Role,
  report: (error: Error) => void,
): Promise<Connection> {
  const [{ default: pg }, { PgBoss }] = await loadDrivers();
  const sockets = new Sockets();
  const server = { connectionString, connectionTimeoutMillis: 10_000, keepAlive: true, stream: sockets.create };
  // None of our bigints is above what a number holds.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const newPool = (more: object) => new pg.Pool({ ...server, types, query_timeout: 30_000, ...more });
  const single = { max: 1, idleTimeoutMillis: 0 };
  // The spare is kept idle for the last statement. A server that is frozen reads it from there once it goes on.
  const pools = { main: newPool({ max: 10 }), heartbeats: newPool(single), spare: newPool(single) };
  const [heartbeats, spare] = [createDatabase(pools.heartbeats, schema), createDatabase(pools.spare, schema)];
  const boss = new PgBoss({
    ...server,
    max: 3,
    schema: `${schema}_queue`,
    instanceName: INSTANCE_NAME,
    schedule: false,
    supervise: !guest,
    // So that a dead process's chats resume within seconds.
    superviseIntervalSeconds: 1,
    monitorIntervalSeconds: 1,
    queueCacheIntervalSeconds: 1,
  });

  let reportedAt = 0;
  boss.on('error', (cause) => {
    // In an outage it complains several times a second.
    if (Date.now() - reportedAt < REPORT_EVERY_MS) return;
    reportedAt = Date.now();
    report(new Error("The Postgres store's queue maintenance failed. It keeps trying.", { cause }));
  });

  const keepSpare = async () => guest || pools.spare.totalCount > 0 || spare.read('SELECT 1').catch(() => {});
  const outages = new OutageDetector(heartbeats.read, () => void keepSpare());
  const executeSql = (sql: string, values?: unknown[]) => pools.heartbeats.query(sql, values);
  const jobs = new PgBossJobs(boss, { heartbeats: { executeSql }, fetches: inIndexOrder(pools.main) }, outages);
  const database = createDatabase(pools.main, schema, (db) => jobs.within(db));

  async function close(hurry?: AbortSignal): Promise<void> {
    outages.stop();
    const held = jobs.stop().map(({ seq, ticket, delivery }) => ({ seq, ticket, delivery }));
    // If it fails, the outage has been reported.
    const stopped = Promise.all([held.length > 0 && spare.write(GIVE_BACK, held).catch(() => {}), boss.stop()]);
    const closed = stopped.finally(() => Promise.all(Object.values(pools).map((pool) => pool.end())));
    await closed.finally(forwardAbort(hurry, { abort: () => sockets.cut() }));
  }

  const unlink = forwardAbort(stopping, { abort: () => sockets.cut() });
  try {
    const format = await database.transaction(readFormat(schema));
    await boss.start();
    if (format < FORMAT) await upgrade(database, boss, schema);
    await keepSpare();
  } catch (cause) {
    await close().catch(() => {});
    const reason = toError(cause).message || (cause as NodeJS.ErrnoException).code;
    const Failure = stopping?.aborted || isOutage(cause) ? UnreachableError : Error;
    throw new Failure(`The Postgres store cannot use schema "${schema}": ${reason}`, { cause });
  } finally {
    unlink();
  }
  return { ...database, jobs, hasChanged: () => true, close };
}
