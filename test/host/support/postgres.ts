import { execFileSync, spawnSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const output = (command: string, ...args: string[]) => spawnSync(command, args, { encoding: 'utf8' }).stdout?.trim();
const binaries = output('pg_config', '--bindir') ?? '';

export const hasLocalPostgres = existsSync(join(binaries, 'initdb'));
export const hasPostgres = hasLocalPostgres || Boolean(process.env.DATABASE_URL);
if (process.env.CI && !hasLocalPostgres) throw new Error('CI skips no test, so it needs the Postgres server binaries.');

/** Starts a throwaway server that listens only on a socket in its own folder. `settings` are as in postgresql.conf. */
export function startPostgres(settings: string[] = []) {
  const folder = mkdtempSync(join(tmpdir(), 'chatlane-pg-'));
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 && {
    uid: Number(output('id', '-u', 'nobody')),
    gid: Number(output('id', '-g', 'nobody')),
  };
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    execFileSync(join(binaries, program), ['-D', join(folder, 'data'), ...args], {
      ...user,
      cwd: folder,
      stdio: 'pipe',
    });
  const options = [`-k ${folder}`, 'listen_addresses=', ...settings].join(' -c ');
  const up = () => run('pg_ctl', 'start', '-w', '-l', join(folder, 'log'), '-o', options);
  const down = () => run('pg_ctl', 'stop', '-w', '-m', 'immediate');

  run('initdb', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync');
  up();
  return {
    url: `postgres://postgres@/postgres?host=${folder}`,
    up,
    down,
    remove() {
      if (existsSync(join(folder, 'data/postmaster.pid'))) down();
      rmSync(folder, { recursive: true });
    },
  };
}
