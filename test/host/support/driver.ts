// Watches and breaks the stores where they hand their SQL to better-sqlite3, node-sqlite3-wasm and pg.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { createMemoryStore, type Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import pg from 'pg';
import { describe, onTestFinished } from 'vitest';
import { describePostgres, sql as sendToPostgres, tempFolder } from './stores.js';

/** `sql` is on one line, and names no schema. `rows` is filled in once the statement has run. */
export type Statement = { sql: string; values: unknown; rows: any[] };
type Hook = { pattern: RegExp; call(statement: Statement): unknown };

// A worker may load this file more than once, and must patch the drivers only once.
const KEY = Symbol.for('chatlane.test.drivers');
const drivers: { hooks: Set<Hook>; lastInMemory?: any } = (globalThis[KEY] ??= patchDrivers());

/**
 * Calls back before each statement that matches, until the test ends or the returned function is called.
 * A throw fails the statement. On Postgres, a promise holds it back.
 */
export function beforeStatements(pattern: RegExp, call: Hook['call']): () => void {
  const hook = { pattern, call };
  const stop = () => void drivers.hooks.delete(hook);
  drivers.hooks.add(hook);
  onTestFinished(stop);
  return stop;
}

/** Lets `after` statements that match pass, and then fails `times` of them. The returned function mends the store. */
export function failStatements(pattern: RegExp, { after = 0, times = Infinity, error = new Error('down') } = {}) {
  let seen = 0;
  return beforeStatements(pattern, () => {
    if (++seen > after && seen <= after + times) throw error;
  });
}

/** Keeps a running bot from finding out that a script has cancelled or erased a run that it is executing. */
export const hideCancellations = () => failStatements(/^SELECT runs.id, CASE WHEN request IS NULL/);

/** A list to which each statement that matches is added from now on. */
export function recordStatements(pattern = /./): Statement[] {
  const statements: Statement[] = [];
  beforeStatements(pattern, (statement) => void statements.push(statement));
  return statements;
}

/** An empty database. `query` and `dump` go behind the back of its stores, once one has been used. */
export interface TestDatabase {
  openStore: () => Store;
  query: (sql: string) => Promise<any[]>;
  /** Every row as JSON, after its table's name. */
  dump: () => Promise<string[]>;
  /** Lets any worker have the claimed runs, as after a crash. A memory store survives none, so it lacks this. */
  endLeases?: () => Promise<unknown>;
}

function withDump(openStore: () => Store, query: TestDatabase['query'], listTables: string): TestDatabase {
  async function dump() {
    const lines: string[] = [];
    for (const { name, place = name } of await query(listTables))
      for (const row of await query(`SELECT * FROM ${place}`)) lines.push(`${name} ${JSON.stringify(row)}`);
    return lines;
  }
  return { openStore, query, dump };
}

const SQLITE_TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table'";

/** It queries the memory store that was used last, so a test can have only one. */
export function memoryDatabase(): TestDatabase {
  const store = createMemoryStore();
  const query = async (sql: string) => drivers.lastInMemory.all(sql);
  return withDump(() => store, query, SQLITE_TABLES);
}

export function sqliteDatabase(path = join(tempFolder(), 'runs.sqlite')): TestDatabase {
  async function query(sql: string) {
    const db = new Sqlite(path);
    try {
      const statement = db.prepare(sql);
      return statement.reader ? statement.all() : (statement.run(), []);
    } finally {
      db.close();
    }
  }
  return { ...withDump(() => createSqliteStore({ path }), query, SQLITE_TABLES), endLeases: async () => {} };
}

export function postgresDatabase(options: { connectionString: string; schema: string }): TestDatabase {
  const { connectionString, schema } = options;
  const query = async (sql: string) =>
    ((await sendToPostgres(connectionString, `SET LOCAL search_path = ${schema}; ${sql}`)) as any).at(-1).rows;
  const tables = `SELECT tablename AS name, schemaname || '.' || tablename AS place FROM pg_tables WHERE schemaname LIKE '${schema}%'`;
  const endLeases = () => query(`UPDATE ${schema}_queue.job SET state = 'retry' WHERE state = 'active'`);
  return { ...withDump(() => createPostgresStore(options), query, tables), endLeases };
}

export function describeEachDatabase(tests: (newDatabase: () => TestDatabase) => void) {
  describe('memory', () => tests(memoryDatabase));
  describe('SQLite', () => tests(sqliteDatabase));
  describePostgres('Postgres', (_, emptySchema) => tests(() => postgresDatabase(emptySchema())));
}

function patchDrivers() {
  const state: typeof drivers = { hooks: new Set() };

  function callHooks(text: string, values: unknown) {
    const sql = text.replace(/"\w+"\./g, '').replace(/\s+/g, ' ');
    const statement: Statement = { sql, values, rows: [] };
    const results = [...state.hooks].map(({ pattern, call }) => (pattern.test(sql) ? call(statement) : undefined));
    return { statement, holds: results.filter((result) => result instanceof Promise) };
  }
  function runHooked(text: string, values: unknown, run: () => any) {
    if (state.hooks.size === 0) return run();
    const { statement } = callHooks(text, values);
    const result = run();
    if (Array.isArray(result)) statement.rows = result;
    else if (result instanceof Object && !('lastInsertRowid' in result)) statement.rows = [result];
    return result;
  }
  function wrap(target: any, method: string, wrapper: (self: any, args: any[], original: () => any) => unknown) {
    const original = target[method];
    target[method] = function (this: unknown, ...args: unknown[]) {
      return wrapper(this, args, () => original.apply(this, args));
    };
  }

  const scratch = new Sqlite(':memory:');
  for (const method of ['all', 'get', 'run'])
    wrap(Object.getPrototypeOf(scratch.prepare('SELECT 1')), method, (self, args, run) =>
      runHooked(self.source, args, run),
    );
  scratch.close();

  wrap(createRequire(import.meta.url)('node-sqlite3-wasm').Database.prototype, 'prepare', (db, [text], prepare) => {
    const statement = prepare();
    for (const method of ['all', 'get', 'run'])
      wrap(statement, method, (_, args, run) => {
        state.lastInMemory = db;
        return runHooked(text, args, run);
      });
    return statement;
  });

  wrap(pg.Client.prototype, 'query', (_, args, send) => {
    if (state.hooks.size === 0) return send();
    // A pool passes a callback.
    const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
    async function run() {
      const { statement, holds } = callHooks(args[0].text ?? args[0], args[0].values ?? args[1]);
      if (holds.length > 0) await Promise.all(holds);
      const result = await send();
      statement.rows = result.rows ?? [];
      return result;
    }
    return callback ? void run().then((result) => callback(null, result), callback) : run();
  });
  return state;
}
