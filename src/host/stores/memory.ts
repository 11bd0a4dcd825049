import { createRequire } from 'node:module';
import type { Database as WasmDatabase, Statement as WasmStatement } from 'node-sqlite3-wasm';
import type { Database, Statements } from './driver.js';
import { query } from './driver.js';
import { SCHEMA } from './schema.js';
import { Session } from './sqlite/session.js';
import { createTables, type Store, share } from './store.js';

/** The garbage collector does not reach into WebAssembly's memory. */
const unused = new FinalizationRegistry<{ db: WasmDatabase; statements: WasmStatement[] }>(({ db, statements }) => {
  for (const statement of statements) statement.finalize();
  db.close();
});

/** A store for tests and trials. What it holds is gone when the process ends. */
export function createMemoryStore(): Store {
  let database: Database | undefined;
  const shared = share(() => (database ??= openDatabase()));
  return {
    ...createTables(shared),
    async check() {},
    async open(hooks, { guest }) {
      if (!guest) shared.hooks = hooks;
    },
    async close() {},
    catchUp: () => undefined,
    async scrub() {},
  };
}

/** It waits for no timer or I/O, not even to load, so that a test clock has nothing to wait for. */
function openDatabase(): Database {
  const { Database } = createRequire(import.meta.url)('node-sqlite3-wasm') as typeof import('node-sqlite3-wasm');
  const db = new Database();
  const statements: WasmStatement[] = [];
  const session = new Session({
    exec: (sql) => db.exec(sql),
    prepare(sql) {
      const statement = db.prepare(sql);
      statements.push(statement);
      return (values) => statement.all(values as never);
    },
  });
  unused.register(session, { db, statements });
  session.exec(SCHEMA);

  async function transaction<Result>(work: Statements<Result>): Promise<Result> {
    await Promise.resolve();
    db.exec('BEGIN');
    try {
      const result = session.run(work);
      db.exec('COMMIT');
      return result;
    } finally {
      if (db.inTransaction) db.exec('ROLLBACK');
    }
  }
  return {
    read: async (sql, values) => session.query(sql, values),
    write: (sql, values = []) => transaction(query(sql, ...values)),
    transaction,
  };
}
