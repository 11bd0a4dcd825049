import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { startPostgres } from './postgres.js';

/**
 * Writes sqlite.sql and postgres.sql into `target`. For each, the calling script runs again in a child process,
 * which fills a new database and is then killed.
 */
export async function dumpKilled(target: string, schema: string, fill: (store: Store, kind: string) => Promise<void>) {
  const [kind, where = ''] = process.argv.slice(2);
  if (kind) {
    const store =
      kind === 'sqlite' ? createSqliteStore({ path: where }) : createPostgresStore({ connectionString: where, schema });
    await fill(store, kind);
    process.kill(process.pid, 'SIGKILL');
  }
  const folder = mkdtempSync(join(tmpdir(), 'chatlane-'));
  const server = startPostgres();
  try {
    const path = join(folder, 'runs.sqlite');
    fillInChild('sqlite', path);
    writeFileSync(join(target, 'sqlite.sql'), dumpSqlite(path));
    fillInChild('postgres', server.url);
    writeFileSync(join(target, 'postgres.sql'), dumpPostgres(server.url, schema));
  } finally {
    server.remove();
    rmSync(folder, { recursive: true });
  }
}

function fillInChild(...args: string[]) {
  const child = spawnSync(process.execPath, [...process.execArgv, process.argv[1]!, ...args], {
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
    const rows = db.prepare(`SELECT ${values.join(', ')} FROM ${name} NOT INDEXED`).raw();
    for (const row of rows.all() as string[][]) lines.push(`INSERT INTO ${name} VALUES (${row.join(', ')})`);
  }
  db.close();
  return `${lines.join(';\n')};\nCOMMIT;\n`;
}

function dumpPostgres(url: string, schema: string) {
  const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', `--schema=${schema}*`, url], { encoding: 'utf8' });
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
