import type { PgBoss } from 'pg-boss';
import { type Database, query, type Statements } from '../driver.js';
import { migrate, OLDER_RELEASE } from '../migrations/index.js';
import { FORMAT } from '../schema.js';

/** Tells the workers of this format from older ones, in pg-boss's list of who is running. */
export const INSTANCE_NAME = `chatlane-format-${FORMAT}`;
const CREATE = 'CREATE SCHEMA IF NOT EXISTS $schema; CREATE TABLE $schema.chatlane_version AS SELECT 0 AS version';

/** Returns a schema's format, which is 0 for an empty one. Throws if it is not for this release to touch. */
export function* readFormat(schema: string): Statements<number> {
  // Every release takes this lock. Another worker's migration may hold it for longer than one statement may wait.
  const lockOrWait = 'SELECT pg_sleep(0.05) WHERE NOT pg_try_advisory_xact_lock(hashtext($1))';
  while ((yield* query(lockOrWait, `chatlane:${schema}`)).length > 0);
  const tables = yield* query<{ tablename: string }>('SELECT tablename FROM pg_tables WHERE schemaname = $1', schema);
  if (tables.length === 0) return 0;
  if (!tables.some(({ tablename }) => tablename === 'chatlane_version')) {
    throw new Error(`it holds another program's tables. Choose another "schema".`);
  }
  const [{ version = 0 } = {}] = yield* query<{ version?: number }>('SELECT version FROM $schema.chatlane_version');
  if (version > FORMAT) throw new Error(`its version ${version} is newer than ${FORMAT}. Upgrade chatlane.`);
  return version;
}

/** Brings a schema to the current format, unless a worker of an older release is running on it. */
export async function upgrade(database: Database, boss: PgBoss, schema: string): Promise<void> {
  // By its heartbeat alone, since a pooler hides its connections. So one that was killed counts for up to 90 s more.
  const workers = (await boss.getInstances()).filter(({ live, supervise }) => live && supervise);
  if (workers.some(({ name }) => name !== INSTANCE_NAME))
    throw new Error(`${OLDER_RELEASE} If it was killed, wait 90 seconds.`);

  await database.transaction(migrateSchema(schema));
  // Formats 1 to 3 kept each lane's order in pg-boss.
  for (const { name, policy } of await boss.getQueues()) if (policy === 'key_strict_fifo') await boss.deleteQueue(name);
}

function* migrateSchema(schema: string): Statements<void> {
  const from = yield* readFormat(schema);
  if (from === FORMAT) return;
  if (from === 0) yield (tx) => tx.exec(CREATE);
  yield (tx) => tx.exec('CREATE SEQUENCE $schema.places');
  yield* migrate(from, 'postgres');
  // Room on each page for its runs' endings, which then touch no index.
  yield (tx) => tx.exec('ALTER TABLE $schema.runs SET (fillfactor = 50)');
  yield* query('UPDATE $schema.chatlane_version SET version = $1', FORMAT);
}
