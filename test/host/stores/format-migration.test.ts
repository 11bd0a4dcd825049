import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Engine, type Store } from 'chatlane/engine';
import { createTestClock } from 'chatlane/testing';
import { PgBoss } from 'pg-boss';
import { describe, expect, it, onTestFinished } from 'vitest';
import { runProgram } from '../support/program.js';
import { type Copy, postgresCopy, restorePosts, savedFormat, sqliteCopy } from '../support/saved-format.js';
import { describePostgres, sql, tempFolder } from '../support/stores.js';
import { formatTwoBot } from './format-2/bot.js';
import { rareBot } from './format-3b/bot.js';

const NOW = Date.UTC(2030, 0, 1, 0, 1);
const FORMATS = [1, 2, 3];
const saved = (file: string) => readFileSync(new URL(file, import.meta.url), 'utf8');
const POSTS_2 = saved('format-2/posts.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const POSTS_3B = JSON.parse(saved('format-3b/shown.json')).sqlite.posts;

interface Old extends Copy {
  database: object;
  /** Runs one statement. */
  ask(statement: string): Promise<any[]>;
  /** Every table, column, index, constraint, sequence, trigger and function. */
  schema(): Promise<unknown[]>;
  /** Acts as a started worker of the older release, and returns the way to stop it. */
  startOlder(): Promise<() => unknown>;
}

function engineOn(store: Store) {
  const engine = new Engine({ store, agents: [], channels: [], clock: createTestClock(NOW) });
  onTestFinished(() => engine.stop());
  return engine;
}

/** `load` makes a copy of a saved format, or with none an empty database. */
function migrating(load: (format?: number | string) => Promise<Old>) {
  async function started<Bot extends { engine: Engine; adapter: any }>(bot: Bot, posts: any[]) {
    onTestFinished(() => bot.engine.stop());
    await restorePosts(bot.adapter, posts);
    await bot.engine.start();
    await bot.engine.idle();
    return bot;
  }

  it.each(FORMATS)('gives format %i the schema of a new database', async (format) => {
    const [old, fresh] = [await load(format), await load()];
    for (const { newStore } of [old, fresh]) await engineOn(newStore()).stats();

    expect(await old.schema()).toEqual(await fresh.schema());
  });

  it.each(FORMATS)('leaves format %i alone while an older worker is live', async (format) => {
    const { newStore, schema, traces, startOlder } = await load(format);
    const stop = await startOlder();
    const read = async () => ({
      schema: await schema(),
      rows: (await traces(/^/)).filter((row) => !/^\w+_queue\./.test(row)),
    });
    const before = await read();

    await expect(engineOn(newStore()).stats()).rejects.toThrow('an older release of chatlane is running');
    await expect(engineOn(newStore()).start()).rejects.toThrow(/an older release|another engine has it open/);
    expect(await read()).toEqual(before);
    await stop();
    expect(await engineOn(newStore()).runs.list()).not.toEqual([]);
  });

  it('is migrated once by two processes that open it together', async () => {
    const { database } = await load(3);
    const list = () => runProgram('test/host/support/script.ts', [JSON.stringify({ database })]).ended;
    const [first, second] = await Promise.all([list(), list()]);

    expect(JSON.parse(first.output)).toHaveLength(34);
    expect(second).toEqual(first);
  });

  it('converts more rows than a page holds', async () => {
    const { newStore, ask } = await load('3b');
    const numbers = 'WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1100)';
    const copied = (await ask('SELECT * FROM runs ORDER BY seq LIMIT 1'))[0];
    const [more, value] = 'admitted' in copied ? [', admitted', ', 0'] : ['', ''];
    await ask(`${numbers} INSERT INTO runs (id, agent, lane, max_runs, created_at, request${more})
      SELECT 'copy-' || n, 'other', 'lane-' || n, 1, created_at, request${value} FROM numbers, runs WHERE seq = 1`);
    await ask(
      `${numbers} INSERT INTO turns (conversation, data) SELECT 'talk-' || (n % 2), '{"n":' || n || '}' FROM numbers ORDER BY n`,
    );
    await ask(`${numbers} INSERT INTO keyed_values (id, json) SELECT 'value-' || n, '1' FROM numbers`);
    await ask(`${numbers} INSERT INTO pauses SELECT n - 500, 0, '{}' FROM numbers`);
    await engineOn(newStore()).stats();

    expect(await ask("SELECT 1 FROM queue WHERE agent = 'other' AND state = 'ready'")).toHaveLength(1100);
    expect(await ask("SELECT 1 FROM keyed_values WHERE id LIKE 'value-%'")).toHaveLength(1100);
    expect(await ask('SELECT 1 FROM pauses')).toHaveLength(1100);
    const turns = await ask("SELECT data FROM turns WHERE conversation = 'talk-1' ORDER BY seq");
    expect(turns.map(({ data }) => JSON.parse(data).n)).toEqual(Array.from({ length: 550 }, (_, n) => 2 * n + 1));
  });

  it.each(['{"cut', 'null', '7', '[null]', '{"messages":7,"pending":[7],"by":7,"outage":7,"person":7}'])(
    'migrates although every stored text is %s',
    async (damage) => {
      for (const [format, more] of [[2], [3, { runs: 'turn_so_far', sent: 'key', pauses: 'data' }]] as const) {
        const { newStore, ask } = await load(format);
        const { length } = await ask("SELECT 1 FROM runs WHERE status <> 'erased'");
        const columns = { journal: 'value', approvals: 'data', turns: 'data', keyed_values: 'json', runs: 'timeline' };
        for (const [table, column] of [...Object.entries(columns), ...Object.entries(more ?? {})])
          await ask(`UPDATE ${table} SET ${column} = '${damage}'${table === 'sent' ? ' || seq' : ''}`);
        await ask(`UPDATE runs SET request = '${damage}' WHERE seq % 2 = 0`);
        await ask(`UPDATE approvals SET decision = '${damage}'`);
        if (more) await ask(`UPDATE sent SET data = '${damage}' WHERE seq % 2 = 0`);

        expect(await engineOn(newStore()).runs.list()).toHaveLength(length);
      }
    },
  );

  it('fails only the run whose record of a send is damaged, and sends nothing for it', async () => {
    const { newStore, ask } = await load('3b');
    await ask(`UPDATE journal SET value = '{"content":7}' WHERE value LIKE '%The second take%'`);
    const { engine, runOf, texts } = await started(rareBot(newStore(), NOW), POSTS_3B);
    for (const text of ['reword', 'owe']) await engine.runs.retry((await runOf(text)).id);
    await engine.idle();

    expect(await runOf('reword')).toMatchObject({ status: 'failed', error: expect.stringContaining('damaged') });
    expect(texts('direct-reword')).toEqual(['The second take.']);
    expect(await runOf('owe')).toMatchObject({ status: 'done' });
  });

  it('takes a click on a notice in another chat, of which format 2 kept no address', async () => {
    const { newStore, ask } = await load('3b');
    await ask(`DELETE FROM keyed_values WHERE json LIKE '%"ids":%'`);
    await ask('DELETE FROM sent');
    const { engine, approveIn, texts, errors } = await started(rareBot(newStore(), NOW), POSTS_3B);
    await approveIn('direct-owner');
    await engine.idle();

    expect(texts('direct-owner')).toEqual([expect.stringMatching(/Approved by Dinah\.$/)]);
    expect(texts('direct-friend')).toEqual(['Psst.']);
    expect(errors).toEqual([]);
  });

  it('withdraws the approval of a run that was cancelled in format 2', async () => {
    const { newStore, ask } = await load(2);
    await ask(`UPDATE runs SET status = 'done', skipped = '"cancelled"', cancelled = true, due_at = NULL, finished_at = ${NOW}
      WHERE status = 'waiting'`);
    const { engine } = await started(formatTwoBot(newStore(), { now: NOW }), POSTS_2);

    expect(await engine.approvals.history()).toMatchObject([{ status: 'expired', decidedAt: new Date(NOW) }]);
  });

  it('counts how the runs of format 1 ended, and dates their approvals', async () => {
    const { newStore, ask } = await load(1);
    const engine = engineOn(newStore());

    expect(await engine.approvals.list()).toMatchObject([{ askedAt: new Date('2030-01-01') }, {}]);
    expect(await ask('SELECT answered, skipped, failed FROM tallies')).toEqual([
      { answered: 7, skipped: 0, failed: 1 },
    ]);
  });

  it.each([2, 3])('keeps the hourly counts of format %i', async (format) => {
    const { newStore, ask } = await load(format);
    const sums = ['answered', 'skipped', 'failed', 'total_ms'].map((name) => `sum(${name}) AS ${name}`).join();
    const before = await ask(`SELECT hour, ${sums} FROM tallies WHERE hour >= 0 GROUP BY hour`);
    await engineOn(newStore()).stats();

    expect(before).not.toEqual([]);
    expect(await ask(`SELECT hour, ${sums} FROM tallies GROUP BY hour`)).toEqual(before);
  });

  it("takes a thread's copy out of the messages of format 2's turns, and of its turns so far", async () => {
    const { newStore, ask } = await load(2);
    await engineOn(newStore()).stats();
    const rows = await ask(`SELECT data FROM turns WHERE data LIKE '%lamp%'
      UNION ALL SELECT value FROM journal WHERE kind = 'turn-so-far' AND value LIKE '%lamp%'`);
    const turns = rows.map(({ data }) => JSON.parse(data)).map((turn) => turn.data ?? turn);

    expect(turns).toMatchObject(Array(2).fill({ quoted: [{ earlierMessages: expect.any(Array) }] }));
    expect(JSON.stringify(turns.map(({ messages }) => messages))).not.toContain('lamp');
  });

  it("names an old summary's people, and recounts an outage's progress", async () => {
    const { newStore, ask, traces } = await load(3);
    // Another sender's turn has the key of whom the summary is about.
    await ask(`UPDATE turns SET author_key = 1 WHERE data LIKE '%"pinned":true%'`);
    await engineOn(newStore()).erase({ adapter: 'test', authorId: 'id-Simon' });
    const tries = await ask("SELECT value FROM journal WHERE kind = 'tries' AND value LIKE '%outage%' ORDER BY run");

    expect(await traces(/So far/)).toEqual([]);
    expect(tries.map(({ value }) => JSON.parse(value).outage.progress)).toEqual([2, 1, 1]);
  });
}

describe('SQLite', () =>
  migrating(async (format) => {
    const database = format ? savedFormat(format).loadSqlite() : { path: join(tempFolder(), 'new.sqlite') };
    async function ask(text: string) {
      const db = new Database(database.path);
      const statement = db.prepare(text);
      const rows = statement.reader ? statement.all() : (statement.run(), []);
      db.close();
      return rows;
    }
    return {
      ...sqliteCopy(database),
      database,
      ask,
      schema: () => ask('SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY name'),
      async startOlder() {
        const lock = new Database(`${database.path}.lock`).exec('BEGIN EXCLUSIVE');
        onTestFinished(() => void lock.close());
        return () => lock.close();
      },
    };
  }));

describePostgres('Postgres', (newSchema) => {
  async function load(format?: number | string): Promise<Old> {
    const database = format ? await savedFormat(format).loadPostgres(newSchema()) : newSchema();
    const { connectionString, schema } = database;
    const ask = async (text: string) =>
      [await sql(connectionString, `SET search_path = ${schema}; ${text}`)].flat().at(-1)!.rows;
    const here = `'${schema}'::regnamespace`;
    // Postgres 18 has NOT NULL constraints, under names that nothing uses.
    const listing = `SELECT concat_ws(' ', relname, relkind, reloptions, pg_get_indexdef(oid)) AS line FROM pg_class WHERE relnamespace = ${here}
      UNION ALL SELECT concat_ws(' ', table_name, ordinal_position, column_name, data_type, collation_name, is_nullable, column_default, is_identity)
        FROM information_schema.columns WHERE table_schema = '${schema}'
      UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = ${here} AND contype <> 'n'
      UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = ${here}
      UNION ALL SELECT 'version ' || version FROM chatlane_version`;
    return {
      ...postgresCopy(database),
      database,
      ask,
      schema: async () => (await ask(listing)).map(({ line }) => String(line).replaceAll(schema, '')).sort(),
      async startOlder() {
        const worker = await new PgBoss({ connectionString, schema: `${schema}_queue` }).start();
        onTestFinished(() => worker.stop());
        return () => worker.stop();
      },
    };
  }

  migrating(load);

  it('starts two workers at once, which between them do each thing once', async () => {
    const { newStore, ask, database } = await load('3b');
    const bots = [rareBot(newStore(), NOW), rareBot(newStore(), NOW)];
    for (const { engine, adapter } of bots) {
      onTestFinished(() => engine.stop());
      await restorePosts(adapter, POSTS_3B);
    }
    await Promise.all(bots.map(({ engine }) => engine.start()));
    await Promise.all(bots.map(({ engine }) => engine.idle()));

    expect(bots.flatMap(({ texts }) => texts('direct-pair')).sort()).toEqual(
      ['left', 'right', 'third'].map((word) => `Got past ${word}.`),
    );
    expect(bots.flatMap(({ errors }) => errors)).toEqual([]);
    const queues = `${(database as { schema: string }).schema}_queue.queue`;
    expect(await ask(`SELECT name FROM ${queues} WHERE policy = 'key_strict_fifo'`)).toEqual([]);
  });

  it('counts places on from the old ones', async () => {
    const { newStore, ask } = await load(3);
    await engineOn(newStore()).stats();

    expect(await ask("SELECT nextval('places') > max(place) AS above FROM messages")).toEqual([{ above: true }]);
  });
});
