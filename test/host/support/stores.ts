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

export async function sql(connectionString: string, text: string) {
  const client = new pg.Client(connectionString);
  await client.connect();
  return client.query(text).finally(() => client.end());
}

/** Advisory locks span a database, so each of Vitest's workers has its own. */
async function workerDatabase(serverUrl: string) {
  const name = `worker_${process.env.VITEST_POOL_ID}`;
  const { rowCount } = await sql(serverUrl, `SELECT FROM pg_database WHERE datname = '${name}'`);
  if (!rowCount) await sql(serverUrl, `CREATE DATABASE ${name}`);
  return serverUrl.replace('/postgres?', `/${name}?`);
}

type SchemaOptions = { connectionString: string; schema: string };

const newName = () => `test_${randomUUID().slice(0, 8)}`;
const drop = (schema: string) => `DROP SCHEMA IF EXISTS ${schema}, ${schema}_queue CASCADE`;
const emptied: string[] = [];

/** Keeps a schema for a later test, unless its tables were never made, or a store that is still open could reach it. */
async function recycle({ connectionString, schema }: SchemaOptions) {
  const client = new pg.Client(connectionString);
  await client.connect();
  try {
    const { rows } = await client.query(`SELECT
      to_regclass('${schema}.chatlane_version') IS NOT NULL AND NOT EXISTS (
        SELECT FROM pg_stat_get_activity(NULL) WHERE pid <> pg_backend_pid() AND backend_type = 'client backend'
          AND datid = (SELECT oid FROM pg_database WHERE datname = current_database())
      ) AS is_free,
      string_agg('DELETE FROM ' || oid::regclass, ';') FILTER (WHERE relkind = 'r' AND pg_relation_size(oid) > 0) AS deletes,
      string_agg(format('SELECT setval(%s, 1, false)', oid), ';') FILTER (WHERE relkind = 'S') AS restarts
      FROM pg_class WHERE relnamespace IN (to_regnamespace('${schema}'), to_regnamespace('${schema}_queue'))
        AND relkind IN ('r', 'S') AND relname NOT IN ('chatlane_version', 'version')`);
    const [{ is_free, deletes, restarts }] = rows;
    if (!is_free) return void (await client.query(drop(schema)));
    // As a replica, it checks no foreign keys.
    await client.query(`SET session_replication_role = replica; ${deletes ?? ''}; ${restarts}`);
    emptied.push(schema);
  } finally {
    await client.end();
  }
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
      connectionString ||= await workerDatabase(inject('postgresUrl'));
    });
    function newSchema() {
      const schema = newName();
      onTestFinished(async () => void (await sql(connectionString, drop(schema))));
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
