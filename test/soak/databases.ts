import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import pg from 'pg';
import { startPostgres } from '../host/support/postgres.js';

/** Each store, how many processes share it, and what its outage is. */
export const DATABASES = {
  /** Another connection holds the write lock. */
  sqlite(folder: string) {
    const options = { path: join(folder, 'soak.sqlite') };
    let holder: Sqlite.Database | undefined;
    return {
      options,
      workers: 1,
      hasLeases: false,
      createStore: () => createSqliteStore(options),
      down: async () => void (holder = new Sqlite(options.path, { timeout: 60_000 })).exec('BEGIN IMMEDIATE'),
      up: () => holder?.close(),
      remove: () => holder?.close(),
    };
  },

  /** The server stops as in a crash. */
  postgres() {
    const server = startPostgres();
    const options = { connectionString: server.url };
    return {
      ...server,
      options,
      workers: 2,
      hasLeases: true,
      createStore: () => createPostgresStore(options),
      async down() {
        // It keeps the recovery short, during which the stand-ins cannot answer.
        const client = new pg.Client(options);
        await client.connect();
        await client.query('CHECKPOINT').finally(() => client.end());
        server.down();
      },
    };
  },
};
