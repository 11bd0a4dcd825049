// Wrote sqlite.sql and postgres.sql. They stand for what release 688ac99 stored, so no later code may write them:
//
//   git worktree add ../release 688ac99
//   cp -r test/host/stores/format-1 ../release/test/host/stores/
//   cd ../release && npm ci && node scripts/setup.mjs && npx tsx test/host/stores/format-1/make.ts
//
// Use Postgres 15, the oldest that is to load the dump.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { startPostgres } from '../../support/postgres.js';
import { formatOneBot, type Point } from './bot.js';

const SCHEMA = 'format_1';

async function fillAndDie(store: Store) {
  const reached = new Set<Point>();
  const { engine, send } = formatOneBot(store, {
    reach(point) {
      reached.add(point);
      if (point === 'flaky') throw new Error('Try later.');
      if (point === 'broken') throw Object.assign(new Error('Out of ink.'), { retryable: false });
      return new Promise(() => {});
    },
  });
  await engine.start();
  for (const [place, text, name] of [
    ['direct-notes', 'milk'],
    ['direct-notes', 'Grüße, 你好 🙂 \'single\' "double" \\'],
    ['group-notes', 'tea', 'Ada'],
    ['group-notes', 'coffee', 'Bo'],
    ['direct-shop', 'find 1'],
    ['group-shop', 'find 2', 'Ada'],
    ['group-shop', 'find 3', 'Bo'],
    ['direct-shop-refund', 'find 4, refund 40'],
    ['direct-notes-ask', 'ask'],
    ['direct-notes-broken', 'broken'],
  ]) {
    await send(place!, text!, name);
    await engine.idle();
  }
  await send('direct-notes-flaky', 'flaky');
  await send('direct-notes-long', 'long');
  await send('direct-shop-find', 'find 7, find 8');
  await send('direct-shop-ship', 'ship 9');
  for (const text of ['between emits', 'first', 'second', 'third']) await send('direct-notes-queue', text);

  const backingOff = async () => (await engine.runs.list({ status: 'queued' })).some(({ attempts }) => attempts > 0);
  while (reached.size < 6 || !(await backingOff())) await setTimeout(5);
  process.kill(process.pid, 'SIGKILL');
}

function fillInChild(...args: string[]) {
  const child = spawnSync(process.execPath, [...process.execArgv, import.meta.filename, ...args], {
    stdio: 'inherit',
    timeout: 30_000,
  });
  assert.equal(child.signal, 'SIGKILL');
}

function dumpSqlite(path: string) {
  const db = new Database(path);
  const lines = ['application_id', 'user_version', 'journal_mode'].map(
    (name) => `PRAGMA ${name} = ${String(db.pragma(name, { simple: true }))}`,
  );
  lines.push('BEGIN');
  for (const { type, name, sql } of db.prepare<[], any>('SELECT * FROM sqlite_schema WHERE sql NOT NULL').all()) {
    lines.push(sql);
    if (type !== 'table') continue;
    const values = (db.pragma(`table_info(${name})`) as any[]).map((column) => `quote(${column.name})`);
    const rows = db.prepare(`SELECT ${values.join(', ')} FROM ${name} ORDER BY rowid`).raw();
    for (const row of rows.all() as string[][]) lines.push(`INSERT INTO ${name} VALUES (${row.join(', ')})`);
  }
  db.close();
  return `${lines.join(';\n')};\nCOMMIT;\n`;
}

function dumpPostgres(url: string) {
  const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', `--schema=${SCHEMA}*`, url], { encoding: 'utf8' });
  return (
    dump
      // Comments, and the commands that only psql knows.
      .replace(/^(--|\\(un)?restrict).*\n/gm, '')
      .replace(/\n{3,}/g, '\n\n')
      // pg-boss goes by the server's time. Moved back, its leases and delays are over whatever today's date is.
      .replace(new RegExp(`'${new Date().getFullYear()}(-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d\\.)`, 'g'), "'2020$1")
      .trimStart()
  );
}

const [kind, where = ''] = process.argv.slice(2);
if (kind === 'sqlite') await fillAndDie(createSqliteStore({ path: where }));
else if (kind === 'postgres') await fillAndDie(createPostgresStore({ connectionString: where, schema: SCHEMA }));
else {
  const folder = mkdtempSync(join(tmpdir(), 'chatlane-'));
  const server = startPostgres();
  try {
    const path = join(folder, 'runs.sqlite');
    fillInChild('sqlite', path);
    writeFileSync(new URL('sqlite.sql', import.meta.url), dumpSqlite(path));
    fillInChild('postgres', server.url);
    writeFileSync(new URL('postgres.sql', import.meta.url), dumpPostgres(server.url));
  } finally {
    server.remove();
    rmSync(folder, { recursive: true });
  }
}
