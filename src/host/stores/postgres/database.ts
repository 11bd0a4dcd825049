import type { Pool, PoolClient } from 'pg';
import type { Db } from 'pg-boss';
import type { Transaction } from '../sql/statements.js';

/** Runs SQL in which `$schema` stands for the store's schema and `$queue` for pg-boss's, and returns the rows. */
export type Query = <Row extends object>(sql: string, values?: unknown[]) => Promise<Row[]>;

/** The pool or one transaction, for our own SQL (`query`) and for pg-boss's (`db`). */
export interface Executor extends Transaction {
  query: Query;
  db: Db;
}

export interface Database extends Executor {
  transaction<T>(work: (tx: Executor) => Promise<T>): Promise<T>;
}

// The timeout frees the row locks of a process that froze in mid-transaction.
const BEGIN = 'BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 10000';

export function createDatabase(pool: Pool, schema: string): Database {
  const expand = (sql: string) =>
    sql
      .replace(/INDEXED BY \w+/g, '')
      .replaceAll('$schema', `"${schema}"`)
      .replaceAll('$queue', `"${schema}_queue"`);
  const executor = (client: Pool | PoolClient): Executor => ({
    query: async (sql, values) => (await client.query(expand(sql), values)).rows,
    lock: (name) => client.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [name]),
    db: { executeSql: (sql, values) => client.query(sql, values) },
  });

  // A connection that breaks also fails its query, and that is where we hear of it.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));

  return {
    ...executor(pool),
    async transaction(work) {
      const client = await pool.connect();
      try {
        await client.query(BEGIN);
        const result = await work(executor(client));
        await client.query('COMMIT');
        client.release();
        return result;
      } catch (error) {
        // Closing the connection rolls back, even when it is too broken for a ROLLBACK.
        client.release(true);
        throw error;
      }
    },
  };
}
