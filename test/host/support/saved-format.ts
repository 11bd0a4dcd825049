import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { describe } from 'vitest';
import { describePostgres, sql, tempFolder } from './stores.js';

/** `rows` reads a table directly, not through the store. */
type Copy = { store: Store; rows(table: string): Promise<unknown[]> };

/** Copies of the databases that a killed release left. stores/format-<version>/make.ts says what they hold. */
export function savedFormat(version: number) {
  const dump = (name: string) =>
    readFileSync(new URL(`../stores/format-${version}/${name}.sql`, import.meta.url), 'utf8');

  /** Returns the options of a store on a new copy. */
  function loadSqlite() {
    const path = join(tempFolder(), 'runs.sqlite');
    new Database(path).exec(dump('sqlite')).close();
    return { path };
  }

  /** Fills a schema from `describePostgres`, and pg-boss's beside it. */
  async function loadPostgres(options: { connectionString: string; schema: string }) {
    await sql(options.connectionString, dump('postgres').replaceAll(`format_${version}`, options.schema));
    return options;
  }

  /** As `describeEachStore`, but each new database is such a copy. */
  function describeEachCopy(tests: (newCopy: () => Promise<Copy>) => void) {
    describe('SQLite', () =>
      tests(async () => {
        const options = loadSqlite();
        return { store: createSqliteStore(options), rows: async (table) => sqliteRows(options.path, table) };
      }));
    describePostgres('Postgres', (newSchema) =>
      tests(async () => {
        const { connectionString, schema } = await loadPostgres(newSchema());
        return {
          store: createPostgresStore({ connectionString, schema }),
          rows: async (table) => (await sql(connectionString, `SELECT * FROM ${schema}.${table}`)).rows,
        };
      }),
    );
  }

  return { loadSqlite, loadPostgres, describeEachCopy };
}

function sqliteRows(path: string, table: string) {
  const db = new Database(path, { readonly: true });
  const rows = db.prepare(`SELECT * FROM ${table}`).all();
  db.close();
  return rows;
}
