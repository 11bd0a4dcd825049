import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import type { TestAdapter } from 'chatlane/testing';
import { describe } from 'vitest';
import { describePostgres, sql, tempFolder } from './stores.js';

export interface Copy {
  /** Each call is a store on this copy, as a restarted process would have. */
  newStore: () => Store;
  /** The rows of any table that match, as text. It knows no table or column, so it reads every format. */
  traces: (pattern: RegExp) => Promise<string[]>;
}

/** Copies of the databases that a killed release left. stores/format-<version>/make.ts says what they hold. */
export function savedFormat(version: number | string) {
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
    describe('SQLite', () => tests(async () => sqliteCopy(loadSqlite())));
    describePostgres('Postgres', (newSchema) => tests(async () => postgresCopy(await loadPostgres(newSchema()))));
  }

  return { loadSqlite, loadPostgres, describeEachCopy };
}

export function sqliteCopy({ path }: { path: string }): Copy {
  return {
    newStore: () => createSqliteStore({ path }),
    async traces(pattern) {
      const db = new Database(path, { readonly: true });
      const tables = db.prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
      const rows = tables.flatMap((table) => matching(pattern, table, db.prepare(`SELECT * FROM "${table}"`).all()));
      db.close();
      return rows;
    },
  };
}

export function postgresCopy(options: { connectionString: string; schema: string }): Copy {
  const { connectionString, schema } = options;
  return {
    newStore: () => createPostgresStore(options),
    async traces(pattern) {
      const listing = `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
        WHERE starts_with(schemaname, '${schema}') ORDER BY name`;
      const tables: string[] = (await sql(connectionString, listing)).rows.map(({ name }) => name);
      // Several statements give a list of results.
      const results = [await sql(connectionString, tables.map((table) => `SELECT * FROM ${table}`).join(';'))].flat();
      return results.flatMap(({ rows }, index) => matching(pattern, tables[index]!, rows));
    },
  };
}

/** Words can also be in bytes, or in base64, as an address and an owed file are. */
function matching(pattern: RegExp, table: string, rows: any[]): string[] {
  const asText = (value: unknown) => (Buffer.isBuffer(value) ? value.toString('latin1') : JSON.stringify(value));
  const decoded = (text: string) =>
    text.replace(/[\w+/-]{16,}/g, (run) => Buffer.from(run, 'base64').toString('latin1'));
  return rows
    .map((row) => `${table}: ${Object.values(row).map(asText).join(' ')}`)
    .filter((row) => pattern.test(row) || pattern.test(decoded(row)));
}

/** Puts back what the chats showed when the process died. The posts get the ids that they had. */
export async function restorePosts(adapter: TestAdapter, posts: TestAdapter['posts']) {
  for (const post of posts) {
    await adapter.postMessage(post.threadId, { raw: post.text } as never);
    Object.assign(adapter.posts.at(-1)!, structuredClone(post));
  }
}
