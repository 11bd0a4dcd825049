import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { Engine } from 'chatlane/engine';
import { createSqliteStore } from 'chatlane/sqlite';
import { expect, it, onTestFinished, vi } from 'vitest';
import { gate } from '../../support/channel.js';
import { agentThat, echo, startRig, until, withoutRetries } from '../support/rig.js';
import { tempFolder } from '../support/stores.js';

const newPath = () => join(tempFolder(), 'runs.sqlite');
const rigOn = (path: string) => startRig(() => createSqliteStore({ path }), { agents: [echo], edit: withoutRetries });
const engineOn = (path: string) => new Engine({ store: createSqliteStore({ path }), agents: [], channels: [] });

function connectTo(path: string) {
  const db = new Database(path);
  onTestFinished(() => void db.close());
  return db;
}

async function usedFile(path: string) {
  const rig = await rigOn(path);
  await rig.say('one', 'two');
  await rig.engine.stop();
}

it('has committed a run by the time the webhook is answered', async () => {
  const path = newPath();
  const rig = await rigOn(path);
  const reader = connectTo(path);

  expect(await rig.send()).toBe(200);
  expect(reader.prepare('SELECT count(*) FROM runs').pluck().get()).toBe(1);
  expect(reader.pragma('journal_mode', { simple: true })).toBe('wal');
});

it('creates the file and its folder at the start, for its owner alone', async () => {
  const folder = tempFolder();
  const path = join(folder, 'my dätä', 'runs.sqlite');
  const engine = engineOn(path);
  expect(readdirSync(folder)).toEqual([]);

  await engine.start();
  onTestFinished(() => engine.stop());

  for (const file of [path, `${path}-wal`]) expect(statSync(file).mode & 0o077).toBe(0);
});

it('makes a restored file private, and its log', async () => {
  const path = newPath();
  await usedFile(path);
  chmodSync(path, 0o644);
  const rig = await rigOn(path);
  await rig.say({ id: 'new' });

  const modes = [path, `${path}-wal`, `${path}-shm`].map((file) => (statSync(file).mode & 0o777).toString(8));
  expect(modes).toEqual(['600', '600', '600']);
  expect(rig.errors).toEqual([]);
});

it.each<[string, string, (path: string) => unknown]>([
  ['text', 'file is not a database', (path) => writeFileSync(path, 'name,amount\n'.repeat(100))],
  ["another program's", "another program's database", (path) => new Database(path).exec('CREATE TABLE t (x)').close()],
  [
    'a newer version',
    'version 99 is newer than 4. Upgrade chatlane',
    (path) => usedFile(path).then(() => new Database(path).exec('PRAGMA user_version = 99').close()),
  ],
  [
    'damaged',
    'corrupt|malformed',
    (path) => usedFile(path).then(() => writeFileSync(path, readFileSync(path).fill(0x55, 4096, 8192))),
  ],
  [
    'cut short',
    'corrupt|malformed',
    (path) => usedFile(path).then(() => writeFileSync(path, readFileSync(path).subarray(0, 10_000))),
  ],
])('refuses a file that is %s by name, and leaves it alone', async (_, reason, make) => {
  const path = newPath();
  await make(path);
  const before = readFileSync(path);

  await expect(engineOn(path).start()).rejects.toThrow(new RegExp(`runs\\.sqlite": .*(${reason})`));
  expect(readFileSync(path).equals(before)).toBe(true);
});

it('refuses a second engine on the file, and the first goes on', async () => {
  const path = newPath();
  const rig = await rigOn(path);

  await expect(engineOn(path).start()).rejects.toThrow('Several processes need the Postgres store');
  await rig.say('still here');
  expect(rig.texts()).toEqual(['still here']);
});

it('answers 503 while another program locks the file, and recovers', async () => {
  const path = newPath();
  const rig = await rigOn(path);
  await rig.engine.idle();
  const other = connectTo(path).exec('BEGIN IMMEDIATE');
  expect(await rig.send({ id: '1' })).toBe(503);

  other.exec('ROLLBACK');
  expect(await rig.send({ id: '1' })).toBe(200);
  await rig.advance(1000);
  expect(rig.texts()).toEqual(['hello']);
});

it.skipIf(spawnSync('prlimit').error)('answers 503 while no file can grow, and recovers', async () => {
  // To SQLite, a cap on this process's file sizes is a full disk.
  const capFiles = (bytes: number | string) => execFileSync('prlimit', [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
  const path = newPath();
  const rig = await rigOn(path);
  await rig.say('before');

  capFiles(statSync(`${path}-wal`).size);
  const status = await rig.send({ id: '1' }).finally(() => capFiles('unlimited'));

  expect([status, await rig.send({ id: '1' })]).toEqual([503, 200]);
  await rig.advance(1000);
  expect(rig.texts()).toEqual(['before', 'hello']);
});

it('reads no more of 100,000 queued runs than it can execute', async () => {
  const path = newPath();
  await usedFile(path);
  new Database(path)
    .exec(
      `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
       INSERT INTO runs (id, agent, lane, max_runs, created_at, request)
       SELECT i, agent, i, 1, created_at, request FROM n, (SELECT * FROM runs LIMIT 1);
       INSERT INTO queue (seq, agent, adapter, lane, max_runs, thread, state, rank, ticket)
       SELECT seq, agent, 'test', lane, 1, 0, 'ready', 1, id FROM runs WHERE finished_at IS NULL`,
    )
    .close();
  const statement = Object.getPrototypeOf(connectTo(path).prepare('SELECT 1'));
  const all = vi.spyOn(statement, 'all');
  onTestFinished(() => all.mockRestore());
  const go = gate();
  let running = 0;
  const agent = agentThat(() => ++running && go.opened);

  const rig = await startRig(() => createSqliteStore({ path }), { agents: [agent] });
  await until(() => running === 100);
  const stopped = rig.engine.stop();
  go.open();
  await stopped;

  const rows = all.mock.results.flatMap(({ value }) => value);
  expect(rows.filter((row) => 'request' in row)).toHaveLength(100);
});

it.each(['', ' ', ':memory:', undefined])('refuses the path %j at construction', (path) => {
  expect(() => createSqliteStore({ path } as never)).toThrow('createSqliteStore: "path"');
});
