import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Engine, type Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { PgBoss } from 'pg-boss';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { gate, testChannel } from '../../support/channel.js';
import { loadPostgresFormatOne, loadSqliteFormatOne } from '../support/format-1.js';
import { agentThat, echo, source, startRig, until } from '../support/rig.js';
import { describePostgres, type NewDatabase, sql, tempFolder } from '../support/stores.js';

const newPath = () => join(tempFolder(), 'runs.sqlite');
const scriptOn = (store: Store, clock?) =>
  new Engine({ store, agents: [echo], channels: [testChannel().channel], clock });
const scriptAt = (path: string) => scriptOn(createSqliteStore({ path }));

function connectTo(path: string) {
  const db = new Database(path);
  onTestFinished(() => void db.close());
  return db;
}

function besideALiveBot(newDatabase: NewDatabase) {
  it("has the bot take up a script's retry, decision and trigger, with no time passing on its clock", async () => {
    let mended = false;
    const agent = agentThat(async (text, context) => {
      if (text === 'broken' && !mended) throw new Error('Out of ink.');
      if (text === 'ask') await source(context).approve({ body: 'May I?' });
      await source(context).emit({ body: `did ${text}` });
    });
    const open = newDatabase();
    const rig = await startRig(open, { agents: [agent], maxAttempts: 1 });
    const script = scriptOn(open(), rig.clock);
    await rig.say('broken', 'ask');
    mended = true;

    const [failed] = await script.runs.list({ status: 'failed' });
    await script.runs.retry(failed!.id);
    await until(() => rig.texts().includes('did broken'));
    await script.approvals.approve((await script.approvals.list())[0]!.id);
    await until(() => rig.texts().includes('did ask'));
    await script.trigger({ agent: 'agent', address: failed!.address, text: 'remind', key: '1' });
    await until(() => rig.texts().includes('did remind'));
  });

  it('leaves a running run to the bot, which aborts it once the script cancels it', async () => {
    const signals: AbortSignal[] = [];
    const open = newDatabase();
    const rig = await startRig(open, {
      agents: [agentThat((_, { signal }) => new Promise(() => signals.push(signal)))],
    });
    const script = scriptOn(open());
    await rig.send();
    await until(() => signals.length > 0);

    expect(await script.stats()).toMatchObject({ running: 1, queued: 0 });
    await script.runs.cancel((await script.runs.list())[0]!.id);
    await rig.engine.idle();
    expect(signals.map(({ aborted }) => aborted)).toEqual([true]);
    expect(await script.runs.list()).toMatchObject([{ status: 'done', skipped: 'cancelled' }]);
  });

  it('sends nothing from the moment that a script has cancelled', async () => {
    const [began, go] = [gate<string>(), gate()];
    const agent = agentThat(async (body, context) => {
      began.open(context.runId);
      await go.opened;
      await source(context).emit({ body });
    });
    const open = newDatabase();
    const rig = await startRig(open, { agents: [agent] });
    await rig.send();
    await scriptOn(open()).runs.cancel(await began.opened);
    go.open();
    await rig.engine.idle();

    expect(rig.texts()).toEqual([]);
  });
}

describe('SQLite', () => {
  besideALiveBot(() => {
    const path = newPath();
    return () => createSqliteStore({ path });
  });

  it('does not migrate under an older release, but does once that has stopped', async () => {
    const { path } = loadSqliteFormatOne();
    const older = connectTo(`${path}.lock`).exec('BEGIN EXCLUSIVE');

    await expect(scriptAt(path).runs.list()).rejects.toThrow('an older release of chatlane is running on it');
    expect(connectTo(path).pragma('user_version', { simple: true })).toBe(1);
    older.close();
    expect(await scriptAt(path).stats()).toMatchObject({ running: 0, queued: 8 });
  });

  it('reads the whole file at a start, and not for a script', async () => {
    const path = newPath();
    const pragma = vi.spyOn(Database.prototype, 'pragma');
    onTestFinished(() => pragma.mockRestore());
    const checks = () => pragma.mock.calls.filter(([name]) => String(name).includes('_check')).length;
    await startRig(() => createSqliteStore({ path }), { agents: [echo] });
    await scriptAt(path).stats();

    expect(checks()).toBe(1);
  });

  it("waits for the write lock, with the script's event loop free", async () => {
    const path = newPath();
    await scriptAt(path).stats();
    const writer = connectTo(path).exec('BEGIN IMMEDIATE');
    setTimeout(() => writer.exec('COMMIT'), 300);

    expect(await scriptAt(path).erase({ adapter: 'test', authorId: 'nobody' })).toEqual({
      runs: 0,
      turns: 0,
      files: 0,
    });
  });

  it.each([
    ['is recovering runs', '.lock', 'BEGIN; SELECT 1 FROM sqlite_schema'],
    ['is writing', '', 'BEGIN IMMEDIATE'],
  ])('starts a bot while a script %s', async (_, suffix, statement) => {
    const path = newPath();
    await scriptAt(path).stats();
    const script = connectTo(path + suffix).exec(statement);
    setTimeout(() => script.close(), 300);
    const rig = await startRig(() => createSqliteStore({ path }), { agents: [echo] });
    await rig.say('up');

    expect([script.open, rig.texts()]).toEqual([false, ['up']]);
  });

  it('takes the file for itself when it starts in the middle of a call', async () => {
    const path = newPath();
    const engine = scriptAt(path);
    onTestFinished(() => engine.stop());
    await Promise.all([engine.runs.list(), engine.start(), engine.stats()]);

    await expect(scriptAt(path).start()).rejects.toThrow('another engine has it open');
  });

  it("does not close the bot's own store under it", async () => {
    const store = createSqliteStore({ path: newPath() });
    const rig = await startRig(() => store, { agents: [echo] });

    await expect(scriptOn(store).stats()).rejects.toThrow('Give each engine a store of its own');
    await rig.say('up');
    expect(rig.texts()).toEqual(['up']);
  });
});

describePostgres('Postgres', (newSchema) => {
  besideALiveBot(() => {
    const options = newSchema();
    return () => createPostgresStore(options);
  });

  it('does not migrate under the workers of an older release, but does once they have stopped', async () => {
    const options = await loadPostgresFormatOne(newSchema());
    const { connectionString, schema } = options;
    const ask = async (text: string) => (await sql(connectionString, text)).rows;
    const intervals = { superviseIntervalSeconds: 1, monitorIntervalSeconds: 1 };
    const older = await new PgBoss({ connectionString, schema: `${schema}_queue`, ...intervals }).start();
    const script = scriptOn(createPostgresStore(options));

    await expect(script.stats().finally(() => older.stop())).rejects.toThrow('an older release of chatlane is running');
    expect(await ask(`SELECT version FROM ${schema}.chatlane_version`)).toEqual([{ version: 1 }]);
    expect(await script.stats()).toMatchObject({ failed: 1 });
  });
});
