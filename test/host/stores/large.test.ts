import childProcess from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Engine, type Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { failureOf } from '../../support/channel.js';
import { OWNER_TOKEN, testApp } from '../support/app.js';
import { copyLastRow, read, signIn } from '../support/console.js';
import { recordStatements } from '../support/driver.js';
import { NO_HOOKS, openQueue, rowsOf } from '../support/queue.js';
import { agentThat, DAY, echo, source, startRig, until, withoutRetries } from '../support/rig.js';
import { describeEachStore, describePostgres, tempFolder } from '../support/stores.js';

const asking = agentThat((body, context) => source(context).approve({ body }));

/** Leaves one waiting run with this many approvals, which all expire at once. Their bodies count up from "ask 0". */
async function withApprovals(openStore: () => Store, count: number) {
  const rig = await startRig(openStore, { agents: [asking] });
  await rig.say('ask 0');
  const [{ id }] = (await rig.engine.approvals.list()) as any;
  await rig.engine.stop();
  const store = openStore();
  await store.open(NO_HOOKS, { guest: true });
  const first = (await store.getApproval(id))!;
  const copies = Array.from({ length: count - 1 }, (_, index) =>
    store.addApproval({ ...first, id: `${index + 1}`.padStart(32, '0'), question: { body: `ask ${index + 1}` } }),
  );
  await Promise.all(copies).finally(() => store.close());
  return rig;
}

describeEachStore((newDatabase) => {
  it('starts, and shows a page of approvals, without reading them all', async () => {
    const openStore = newDatabase();
    await withApprovals(openStore, 560);
    const store = openStore();
    const reads = recordStatements(/^SELECT approvals\.id.* WHERE decision IS NULL/);
    const { app, clock, errors } = testApp({ store, agents: [asking], http: { ownerToken: OWNER_TOKEN } });
    await app.start();
    await app.engine.idle();
    expect(reads).toEqual([]);
    const headers = await signIn(app.url);
    const page = (number: number | string) => read(`${app.url}/approvals?page=${number}`, headers);

    const pages = await Promise.all(Array.from({ length: 23 }, (_, index) => page(index + 1)));
    expect(pages[0]).toMatch(/>Over 500 requests waiting<.*>Page 1<.*>Next</s);
    expect(pages[19]).toMatch(/>Over 525 requests waiting<.*>Page 20<.*>Next</s);
    for (const last of [pages[22], await page('1e999')]) expect(last).toMatch(/>560 requests waiting<.*Page 23 of 23/s);
    expect(Math.max(...reads.map(({ rows }) => rows.length))).toBe(25);

    const all = await app.engine.approvals.list();
    expect([all.length, errors]).toEqual([560, []]);
    expect(pages.join().match(/ask \d+/g)).toEqual(all.map(({ body }) => body));

    // They have run out, and no sweep has said so yet.
    vi.spyOn(clock, 'now').mockReturnValue(all[0]!.expiresAt.getTime());
    expect(await read(`${app.url}/approvals`, await signIn(app.url))).toContain('Nothing is waiting for you.');
  });

  it('prunes the tallies that the overview no longer shows, and still counts the failed runs', async () => {
    const store = newDatabase()();
    const failing = agentThat(() => Promise.reject(new Error('no')));
    const rig = await startRig(() => store, { agents: [failing], maxAttempts: 1 });
    await rig.say('one');
    const end = (Math.floor(rig.clock.now() / 3_600_000) + 24) * 3_600_000;

    await store.prune(end - 14 * DAY, 10, end - 1);
    expect(await store.tallies(0)).toMatchObject([{ failed: 1 }]);
    await store.prune(end - 14 * DAY, 10, end);
    expect([await store.tallies(0), (await rig.engine.stats()).failed]).toEqual([[], 1]);
  });

  it('finds the unfinished runs of a missing agent among those of others', async () => {
    const { store, add } = await openQueue(newDatabase()());
    for (const [id, agent] of ['a', 'b', 'c', 'c', 'd'].entries()) await add([`${id}`], { agent });
    await store.cancel('4', 2);

    expect(await store.stranded(['a', 'b', 'd'])).toEqual([{ agent: 'c', count: 2 }]);
    expect(await store.stranded(['a', 'b', 'c'])).toEqual([]);
  });
});

/** `run` executes a statement, and returns its rows. */
async function findsDamagedApprovals(openStore: () => Store, run: (statement: string) => Promise<any[]>) {
  const rig = await withApprovals(openStore, 350);
  const some = "id LIKE '0000%99' OR id LIKE '0000%00' OR id LIKE '0000%349'";
  await run(`UPDATE $schema.approvals SET data = 'z' WHERE ${some} RETURNING id`);
  const restarted = await startRig(openStore, { agents: [asking] });
  expect(await restarted.engine.approvals.list()).toHaveLength(343);

  const expired = await run(`SELECT id FROM $schema.approvals WHERE decision LIKE '%expired%' ORDER BY id`);
  expect(expired.map(({ id }) => Number(id))).toEqual([99, 100, 199, 200, 299, 300, 349]);
  expect([...rig.errors, ...restarted.errors]).toEqual([]);
}

describePostgres('Postgres', (newSchema) => {
  it('expires the damaged approvals that a list finds among many', () => {
    const options = newSchema();
    return findsDamagedApprovals(
      () => createPostgresStore(options),
      (text) => rowsOf(options, text),
    );
  });
});

describe('SQLite', () => {
  const newPath = () => join(tempFolder(), 'my rüns.sqlite');

  it('expires the damaged approvals that a list finds among many', () => {
    const path = newPath();
    return findsDamagedApprovals(
      () => createSqliteStore({ path }),
      async (text) => {
        const db = new Database(path);
        const rows = db.prepare(text.replace('$schema.', '')).all();
        db.close();
        return rows;
      },
    );
  });

  /** Its damage is among old runs. Half a page goes unnoticed by all but a check, and a whole one fails its reader. */
  async function largeFile({ damaged = false, bytes = 2048 } = {}) {
    const path = newPath();
    const rig = await startRig(() => createSqliteStore({ path }), { agents: [echo] });
    await rig.say('old');
    await rig.engine.stop();
    copyLastRow(path, 'runs', 5000);
    const db = new Database(path);
    const leaf = "SELECT pageno FROM dbstat WHERE name = 'runs' AND pagetype = 'leaf' LIMIT 1 OFFSET 500";
    const end = (db.prepare(leaf).pluck().get() as number) * 4096;
    db.close();
    if (damaged) writeFileSync(path, readFileSync(path).fill(0, end - bytes, end));
    return path;
  }
  const rigOn = (path: string) => startRig(() => createSqliteStore({ path }), { agents: [echo] });
  const CORRUPT = [{ message: expect.stringMatching(/my rüns\.sqlite" is corrupt.*backup/) }];

  /** Watches the processes that the store starts, and can have it start another program. */
  function watchChecks(...instead: [] | [string, string[]]) {
    const { spawn } = childProcess;
    const spy = vi.spyOn(childProcess, 'spawn');
    if (instead.length === 2) spy.mockImplementation(() => spawn(...instead));
    syncBuiltinESMExports();
    onTestFinished(() => {
      spy.mockRestore();
      syncBuiltinESMExports();
    });
    return () => spy.mock.results[0]!.value as childProcess.ChildProcess;
  }

  it('starts on a large file before it is checked, and then reports its damage', async () => {
    const path = await largeFile({ damaged: true });
    const check = watchChecks();
    const rig = await rigOn(path);
    expect(rig.errors).toEqual([]);

    await until(() => rig.errors.length > 0);
    expect([rig.errors, check().exitCode]).toMatchObject([CORRUPT, 65]);
  });

  it.each(['the check', 'a statement'])('answers 503 once %s has found damage, and reports it once', async (finder) => {
    const path = await largeFile({ damaged: true, bytes: 4096 });
    const check = watchChecks(process.execPath, ['-e', 'process.stdin.on("end", () => process.exit(65)).resume()']);
    const { app, channel, send, clock, errors, texts } = testApp(
      { store: createSqliteStore({ path }) },
      { onError() {} },
    );
    withoutRetries(channel);
    await app.start();
    const statuses = async () => ({
      webhook: await send({ id: crypto.randomUUID() }),
      ready: (await fetch(`${app.url}/ready`)).status,
    });
    expect(await statuses()).toEqual({ webhook: 200, ready: 200 });
    await app.engine.idle();

    if (finder === 'the check') check().stdin!.end();
    else expect((await failureOf(app.engine.runs.list({ limit: 10_000 })))?.message).toContain('is corrupt');
    await until(() => errors.length > 0);

    for (let minute = 0; minute < 3; minute++) {
      expect(await statuses()).toEqual({ webhook: 503, ready: 503 });
      await clock.advance(60_000);
    }
    expect(errors).toMatchObject(CORRUPT);
    expect(texts()).toEqual(['hello']);
  });

  it('says nothing of a sound one', async () => {
    const path = await largeFile();
    const check = watchChecks();
    const rig = await rigOn(path);
    await rig.say({ id: 'new', text: 'new' });
    await until(() => check().exitCode !== null);

    expect([check().exitCode, rig.errors, rig.texts()]).toEqual([0, [], ['new']]);
  });

  it.each([
    ['is missing', () => join(tempFolder(), 'node'), []],
    ['fails', () => process.execPath, ['-e', 'process.exit(1)']],
  ])('checks it itself if the program %s', async (_, program, args) => {
    const path = await largeFile({ damaged: true });
    watchChecks(program(), args);
    const rig = await rigOn(path);

    await until(() => rig.errors.length > 0);
    expect(rig.errors).toMatchObject(CORRUPT);
  });

  it.each<[string, (engine: Engine) => Promise<unknown>]>([
    ['a stop', (engine) => engine.stop()],
    ['an erasure', (engine) => engine.erase({ adapter: 'test', authorId: 'nobody' })],
  ])('ends a long check for %s', async (_, act) => {
    const path = await largeFile();
    const check = watchChecks(process.execPath, ['-e', 'setTimeout(() => {}, 20_000)']);
    const rig = await rigOn(path);
    await act(rig.engine);

    expect([check().signalCode, rig.errors]).toEqual(['SIGKILL', []]);
    await rig.engine.stop();
    expect(existsSync(`${path}-wal`)).toBe(false);
  });

  it('does not migrate a large file that is damaged', async () => {
    const path = await largeFile({ damaged: true });
    new Database(path).exec('PRAGMA user_version = 2').close();
    const engine = new Engine({ store: createSqliteStore({ path }), agents: [], channels: [] });

    await expect(engine.start()).rejects.toThrow(/corrupt|malformed/);
  });
});
