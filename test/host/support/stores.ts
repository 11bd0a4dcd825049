import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createMemoryStore, type Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import pg from 'pg';
import { beforeAll, describe, inject, onTestFinished } from 'vitest';
import { hasPostgres } from './postgres.js';

/** Makes an empty database. Each call of the result is a store on it, as a restarted process would have. */
export type NewDatabase = () => () => Store;

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'chatlane-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** For the worker's own database. A new connection costs the server more than most statements. */
const pools = new Map<string, pg.Pool>();
const CHANGES_SESSION = /(^|;)\s*SET (?!LOCAL)/;

export async function sql(connectionString: string, text: string) {
  const pool = pools.get(connectionString);
  if (pool && !CHANGES_SESSION.test(text)) return pool.query(text);
  const client = new pg.Client(connectionString);
  await client.connect();
  return client.query(text).finally(() => client.end());
}

let ownDatabase: Promise<string> | undefined;

/** Advisory locks span a database, so each of Vitest's workers has its own. */
async function workerDatabase(serverUrl: string) {
  const name = `worker_${process.env.VITEST_POOL_ID}`;
  const { rowCount } = await sql(serverUrl, `SELECT FROM pg_database WHERE datname = '${name}'`);
  if (!rowCount) await sql(serverUrl, `CREATE DATABASE ${name}`);
  const connectionString = serverUrl.replace('/postgres?', `/${name}?`);
  const pool = new pg.Pool({ connectionString, application_name: 'tests', allowExitOnIdle: true });
  pools.set(
    connectionString,
    pool.on('error', () => {}),
  );
  return connectionString;
}

type SchemaOptions = { connectionString: string; schema: string };

const newName = () => `test_${randomUUID().slice(0, 8)}`;
const drop = (schema: string) => `DROP SCHEMA IF EXISTS ${schema}, ${schema}_queue CASCADE`;
const emptied: string[] = [];

/** Keeps a schema for a later test, unless its tables were never made, or a store that is still open could reach it. */
async function recycle({ connectionString, schema }: SchemaOptions) {
  const { rows } = await sql(
    connectionString,
    `SELECT to_regclass('${schema}.chatlane_version') IS NOT NULL AND NOT EXISTS (
        SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name <> 'tests'
      ) AS is_free,
      string_agg('DELETE FROM ' || oid::regclass, ';') FILTER (WHERE relkind = 'r' AND pg_relation_size(oid) > 0) AS deletes,
      string_agg(format('SELECT setval(%s, 1, false)', oid), ';') FILTER (WHERE relkind = 'S') AS restarts
    FROM pg_class WHERE relnamespace IN (to_regnamespace('${schema}'), to_regnamespace('${schema}_queue'))
      AND relkind IN ('r', 'S') AND relname NOT IN ('chatlane_version', 'version')`,
  );
  const [{ is_free, deletes, restarts }] = rows;
  // As a replica, it checks no foreign keys.
  const empty = `SET LOCAL session_replication_role = replica; ${deletes ?? ''}; ${restarts}`;
  await sql(connectionString, is_free ? empty : drop(schema));
  if (is_free) emptied.push(schema);
}

/**
 * Tests that need Postgres, shown as skipped without it. Both functions return a store's options.
 * `newSchema` names a schema that does not exist yet. `emptySchema` may have tables already, which is much faster.
 */
export function describePostgres(
  name: string,
  tests: (newSchema: () => SchemaOptions, emptySchema: () => SchemaOptions) => void,
) {
  describe.skipIf(!hasPostgres)(name, () => {
    let connectionString = process.env.DATABASE_URL ?? '';
    beforeAll(async () => {
      connectionString ||= await (ownDatabase ??= workerDatabase(inject('postgresUrl')));
    });
    function newSchema() {
      const schema = newName();
      onTestFinished(async () => {
        await sql(connectionString, drop(schema));
      });
      return { connectionString, schema };
    }
    function emptySchema() {
      const options = { connectionString, schema: emptied.pop() ?? newName() };
      onTestFinished(() => recycle(options));
      return options;
    }
    // Nothing is left behind on someone's own server.
    tests(newSchema, process.env.DATABASE_URL ? newSchema : emptySchema);
  });
}

export function describeEachStore(tests: (newDatabase: NewDatabase) => void) {
  describe('memory', () =>
    tests(() => {
      const store = createMemoryStore();
      return () => store;
    }));
  describe('SQLite', () =>
    tests(() => {
      const path = join(tempFolder(), 'runs.sqlite');
      return () => createSqliteStore({ path });
    }));
  describePostgres('Postgres', (_, emptySchema) =>
    tests(() => {
      const options = emptySchema();
      return () => createPostgresStore(options);
    }),
  );
}
