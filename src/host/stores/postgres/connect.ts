import { toError } from '../../../core/errors.js';
import { importPeer } from '../../peers.js';
import type { StoreHooks } from '../store.js';
import { createDatabase, type Database } from './database.js';
import { migrate } from './migrations.js';
import { Queue } from './queue.js';

export interface Connection extends Database {
  queue: Queue;
  close(): Promise<void>;
}

/** How soon a run that another process stored is noticed. */
const POLL_MS = 250;
const REPORT_EVERY_MS = 60_000;

export function loadDrivers() {
  return importPeer(() => Promise.all([import('pg'), import('pg-boss')]), 'The Postgres store', 'pg pg-boss@12');
}

/** Opens the pool, migrates, and starts pg-boss in a schema beside ours. */
export async function connect(connectionString: string, schema: string, hooks: StoreHooks): Promise<Connection> {
  const [{ default: pg }, { PgBoss }] = await loadDrivers();
  const server = { connectionString, connectionTimeoutMillis: 10_000, keepAlive: true };
  const pool = new pg.Pool({ ...server, max: 10, query_timeout: 30_000 });
  const database = createDatabase(pool, schema);
  const boss = new PgBoss({
    ...server,
    max: 3,
    schema: `${schema}_queue`,
    schedule: false,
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
    hooks.report(new Error("The Postgres store's queue maintenance failed. It keeps trying.", { cause }));
  });

  try {
    await database.transaction(({ query }) => migrate(query, schema));
    await boss.start();
  } catch (cause) {
    await Promise.allSettled([boss.stop(), pool.end()]);
    const reason = toError(cause).message || (cause as NodeJS.ErrnoException).code;
    throw new Error(`The Postgres store cannot use schema "${schema}": ${reason}`, { cause });
  }

  const queue = new Queue(boss, database);
  const poll = setInterval(hooks.wake, POLL_MS);
  return {
    ...database,
    queue,
    async close() {
      clearInterval(poll);
      await queue.stop().finally(() => pool.end());
    },
  };
}
