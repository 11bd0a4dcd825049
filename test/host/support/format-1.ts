import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { describe } from 'vitest';
import { describePostgres, sql, tempFolder } from './stores.js';

// Copies of the databases that release 688ac99 left when it was killed. stores/format-1/make.ts says what they hold.

const dump = (name: string) => readFileSync(new URL(`../stores/format-1/${name}.sql`, import.meta.url), 'utf8');

/** Returns the options of a store on a new copy. */
export function loadSqliteFormatOne() {
  const path = join(tempFolder(), 'runs.sqlite');
  new Database(path).exec(dump('sqlite')).close();
  return { path };
}

/** Fills a schema from `describePostgres`, and pg-boss's beside it. */
export async function loadPostgresFormatOne(options: { connectionString: string; schema: string }) {
  await sql(options.connectionString, dump('postgres').replaceAll('format_1', options.schema));
  return options;
}

/** As `describeEachStore`, but each new database is such a copy. */
export function describeEachFormatOne(tests: (newCopy: () => Promise<() => Store>) => void) {
  describe('SQLite', () =>
    tests(async () => {
      const options = loadSqliteFormatOne();
      return () => createSqliteStore(options);
    }));
  describePostgres('Postgres', (newSchema) =>
    tests(async () => {
      const options = await loadPostgresFormatOne(newSchema());
      return () => createPostgresStore(options);
    }),
  );
}
