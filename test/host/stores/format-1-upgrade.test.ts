import { statSync } from 'node:fs';
import Database from 'better-sqlite3';
import type { Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import pg from 'pg';
import { describe, expect, it, onTestFinished } from 'vitest';
import { conversationIdOf } from '../../../src/host/engine/identifiers.js';
import { loadPostgresFormatOne, loadSqliteFormatOne } from '../support/format-1.js';
import { runProgram } from '../support/program.js';
import { until } from '../support/rig.js';
import { describePostgres, sql } from '../support/stores.js';
import { formatOneBot } from './format-1/bot.js';

const ADA = { adapter: 'test', authorId: 'id-Ada' };
const TABLES = { runs: 'seq', journal: 'run_id, key', approvals: 'id', turns: 'seq' };

interface Copy {
  store(): Store;
  /** Runs SQL on the store's tables. */
  query(text: string): Promise<any[]>;
  /** Kills a process that has made all of the migration, and not committed it. */
  killInMigration(): Promise<void>;
}

function upgrading(newCopy: () => Promise<Copy>) {
  async function open() {
    const copy = await newCopy();
    async function read() {
      const tables: any[][] = [];
      for (const [table, order] of Object.entries(TABLES))
        tables.push(await copy.query(`SELECT * FROM ${table} ORDER BY ${order}`));
      return tables;
    }
    const turns = async () => (await copy.query('SELECT data FROM turns')).map(({ data }) => data).join();
    return { ...copy, read, turns, engine: formatOneBot(copy.store(), {}).engine };
  }

  it('is unchanged by a kill during the migration, and then migrates whole', async () => {
    const { read, engine, killInMigration } = await open();
    const before = await read();
    expect(before.every((rows) => rows.length > 0)).toBe(true);
    await killInMigration();
    expect(await read()).toEqual(before);

    expect(await engine.runs.list({ authorId: 'id-Ada' })).toHaveLength(16);
    for (const run of before[0]!) if (run.status === 'running') run.status = expect.stringMatching(/running|queued/);
    expect(await read()).toMatchObject(before);
  });

  it('erases a person whole', async () => {
    const { engine, read } = await open();

    expect(await engine.erase(ADA)).toEqual({ runs: 16, turns: 5, files: 0 });
    expect(JSON.stringify(await read())).not.toMatch(/Ada|milk|find 1|refund/);
    expect((await engine.runs.list()).map(({ input }) => input.message.text)).toEqual(['coffee', 'find 3']);
  });

  it('knows whose the turns are after their runs were pruned', async () => {
    const { engine, query, turns } = await open();
    await engine.stats();
    await query('DELETE FROM runs');

    expect(await engine.erase({ ...ADA, adapter: 'other' })).toMatchObject({ turns: 0 });
    expect(await engine.erase(ADA)).toEqual({ runs: 0, turns: 5, files: 0 });
    expect(await turns()).toMatch(/coffee/);
  });

  it("goes by a turn's speaker and a chat's name where the older release had pruned the runs", async () => {
    const { engine, query, turns } = await open();
    const named = conversationIdOf('scribe', { account: 'test', chat: 'test:id-Ada', audience: 'direct:id-Ada' });
    await query('DELETE FROM runs');
    await query(`UPDATE turns SET conversation = '${named}' WHERE data LIKE '%milk%' OR data LIKE '%Grüße%'`);

    expect(await engine.erase(ADA)).toEqual({ runs: 0, turns: 4, files: 0 });
    expect(await turns()).not.toMatch(/Ada|milk/);
    // Nothing says whose this direct chat was.
    expect(await turns()).toContain('find 1');
  });

  it('migrates past a damaged request, and erases a run that was damaged later', async () => {
    const { engine, query } = await open();
    await query(`UPDATE runs SET request = '{"agent' WHERE request LIKE '%coffee%'`);
    await engine.stats();
    await query(`UPDATE runs SET request = '{"text":"milk' WHERE request LIKE '%milk%'`);

    expect(await engine.erase(ADA)).toMatchObject({ runs: 16, turns: 5 });
  });
}

describe('SQLite', () =>
  upgrading(async () => {
    const database = loadSqliteFormatOne();
    const db = new Database(database.path);
    onTestFinished(() => void db.close());
    return {
      store: () => createSqliteStore(database),
      query: async (text) => (text.startsWith('SELECT') ? db.prepare(text).all() : [db.exec(text)]),
      async killInMigration() {
        const { child, ended } = runProgram('test/host/support/script.ts', [JSON.stringify({ database, die: true })]);
        await ended;
        expect(child.signalCode).toBe('SIGKILL');
        expect(statSync(`${database.path}-wal`).size).toBeGreaterThan(0);
      },
    };
  }));

describePostgres('Postgres', (newSchema) =>
  upgrading(async () => {
    const database = await loadPostgresFormatOne(newSchema());
    const { connectionString, schema } = database;
    const client = new pg.Client({ connectionString, options: `-c search_path=${schema}` });
    await client.connect();
    onTestFinished(() => client.end());
    return {
      store: () => createPostgresStore(database),
      query: async (text) => (await client.query(text)).rows,
      async killInMigration() {
        // The migration's last statement waits for this row.
        await client.query('BEGIN; SELECT * FROM chatlane_version FOR UPDATE');
        const { child, ended } = runProgram('test/host/support/script.ts', [JSON.stringify({ database })]);
        const waiting = `SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'UPDATE "${schema}"%'`;
        await until(async () => (await sql(connectionString, waiting)).rowCount);
        child.kill('SIGKILL');
        await ended;
        await client.query('ROLLBACK');
      },
    };
  }),
);
