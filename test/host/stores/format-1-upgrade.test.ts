import { statSync } from 'node:fs';
import Database from 'better-sqlite3';
import pg from 'pg';
import { describe, expect, it, onTestFinished } from 'vitest';
import { loadPostgresFormatOne, loadSqliteFormatOne } from '../support/format-1.js';
import { runProgram } from '../support/program.js';
import { DAY, until } from '../support/rig.js';
import { type Copy, postgresCopy, sqliteCopy } from '../support/saved-format.js';
import { describePostgres, sql } from '../support/stores.js';
import { formatOneBot } from './format-1/bot.js';

const ADA = { adapter: 'test', authorId: 'id-Ada' };
/** The id of `scribe`'s memory of a direct chat that is named after Ada, `test:id-Ada`. */
const NAMED_CHAT = 'e5da3f8b54f8d219486dd52256012014';

interface OldCopy extends Copy {
  /** Runs SQL on the tables of format 1, so only before an engine has opened them. */
  change: (statement: string) => Promise<unknown>;
  /** Kills a process that has made all of the migration, and not committed it. */
  killInMigration: () => Promise<void>;
}

function upgrading(newCopy: () => Promise<OldCopy>) {
  async function open() {
    const copy = await newCopy();
    function engineAt(now?: number) {
      const { engine } = formatOneBot(copy.newStore(), { now });
      onTestFinished(() => engine.stop());
      return engine;
    }
    return { ...copy, engineAt, engine: engineAt() };
  }

  it('is unchanged by a kill during the migration, and then migrates whole', async () => {
    const { traces, engine, killInMigration } = await open();
    // Every row but those of pg-boss, which notes each process that connects.
    const read = async () => (await traces(/^/)).filter((row) => !/^\w+_queue\./.test(row)).sort();
    const before = await read();
    expect(before.join()).toContain('noted: milk');
    await killInMigration();
    expect(await read()).toEqual(before);

    const untouched = (await open()).engine;
    expect(await engine.runs.list({ authorId: 'id-Ada' })).toHaveLength(16);
    expect(await engine.runs.list()).toEqual(await untouched.runs.list());
    expect(await engine.approvals.list()).toEqual(await untouched.approvals.list());
    expect(await engine.erase(ADA)).toEqual({ runs: 16, turns: 5, files: 0 });
    expect((await engine.runs.list()).map(({ input }) => input.message.text)).toEqual(['coffee', 'find 3']);
  });

  it('knows whose the turns are after their runs were pruned', async () => {
    const { engineAt, traces } = await open();
    const engine = engineAt(Date.UTC(2030, 0, 1, 0, 1));
    await engine.start();
    await engine.idle();
    for (const { id } of await engine.runs.list({ status: 'waiting' })) await engine.runs.cancel(id);
    await engine.stop();
    const later = engineAt(Date.UTC(2030, 0, 1) + 15 * DAY);
    await later.start();
    await until(async () => (await later.runs.list()).length === 0);

    expect(await later.erase({ ...ADA, adapter: 'other' })).toMatchObject({ turns: 0 });
    expect(await traces(/milk/)).not.toEqual([]);
    expect(await later.erase(ADA)).toMatchObject({ runs: 0 });
    expect(await traces(/id-Ada|milk|noted: tea|find [12]/)).toEqual([]);
    expect(await traces(/coffee/)).not.toEqual([]);
  });

  it("goes by a turn's speaker and a chat's name where the older release had pruned the runs", async () => {
    const { engine, change, traces } = await open();
    await change('DELETE FROM runs');
    await change(`UPDATE turns SET conversation = '${NAMED_CHAT}' WHERE data LIKE '%milk%' OR data LIKE '%Grüße%'`);

    expect(await engine.erase(ADA)).toEqual({ runs: 0, turns: 4, files: 0 });
    expect(await traces(/id-Ada|milk/)).toEqual([]);
    // Nothing says whose this direct chat was.
    expect(await traces(/find 1/)).not.toEqual([]);
  });

  it('migrates past a damaged request', async () => {
    const { engine, change } = await open();
    await change(`UPDATE runs SET request = '{"agent' WHERE request LIKE '%coffee%'`);

    expect(await engine.runs.list()).toHaveLength(18);
    expect(await engine.erase(ADA)).toMatchObject({ runs: 16, turns: 5 });
  });
}

describe('SQLite', () =>
  upgrading(async () => {
    const database = loadSqliteFormatOne();
    const db = new Database(database.path);
    onTestFinished(() => void db.close());
    return {
      ...sqliteCopy(database),
      change: async (statement) => db.exec(statement),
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
      ...postgresCopy(database),
      change: (statement) => client.query(statement),
      async killInMigration() {
        // The migration's last statement waits for this row.
        await client.query('BEGIN; SELECT * FROM chatlane_version FOR UPDATE');
        const { child, ended } = runProgram('test/host/support/script.ts', [JSON.stringify({ database })]);
        const { pid } = (await client.query('SELECT pg_backend_pid() AS pid')).rows[0];
        const waiting = `SELECT FROM pg_stat_activity WHERE ${pid} = ANY (pg_blocking_pids(pid))`;
        await until(async () => (await sql(connectionString, waiting)).rowCount);
        child.kill('SIGKILL');
        await ended;
        await client.query('ROLLBACK');
      },
    };
  }),
);
