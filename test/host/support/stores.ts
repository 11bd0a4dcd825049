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

/** Tests that need Postgres, shown as skipped without it. `newSchema` returns the store's options. */
export function describePostgres(
  name: string,
  tests: (newSchema: () => { connectionString: string; schema: string }) => void,
) {
  describe.skipIf(!hasPostgres)(name, () => {
    let connectionString = process.env.DATABASE_URL ?? '';
    beforeAll(async () => {
      connectionString ||= await workerDatabase(inject('postgresUrl'));
    });
    tests(() => {
      const schema = `test_${randomUUID().slice(0, 8)}`;
      onTestFinished(async () => {
        await sql(connectionString, `DROP SCHEMA IF EXISTS ${schema}, ${schema}_queue CASCADE`);
      });
      return { connectionString, schema };
    });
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
  describePostgres('Postgres', (newSchema) =>
    tests(() => {
      const options = newSchema();
      return () => createPostgresStore(options);
    }),
  );
}
