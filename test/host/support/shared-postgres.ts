import { existsSync, rmSync, statfsSync } from 'node:fs';
import type { TestProject } from 'vitest/node';
import { PROGRAMS } from './compiled.js';
import { hasLocalPostgres, startPostgres } from './postgres.js';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string;
  }
}

/** Linux has a folder in memory, where no database waits for a disk. In a container it is often too small. */
function keepFilesInMemory() {
  if (process.platform !== 'linux' || process.env.TMPDIR || !existsSync('/dev/shm')) return;
  const { bavail, bsize } = statfsSync('/dev/shm');
  if (bavail * bsize > 4e9) process.env.TMPDIR = '/dev/shm';
}

/** Vitest's global setup: the server behind `describePostgres`. A test that stops its server starts its own. */
export function setup(project: TestProject) {
  process.once('exit', () => rmSync(PROGRAMS, { recursive: true, force: true }));
  keepFilesInMemory();
  if (process.env.DATABASE_URL || !hasLocalPostgres) return;
  // This server never crashes, so it need not wait for the disk.
  const server = startPostgres([
    'fsync=off',
    'synchronous_commit=off',
    'full_page_writes=off',
    'autovacuum=off',
    'max_connections=300',
  ]);
  // Not a teardown, which Ctrl-C skips.
  process.once('exit', server.remove);
  project.provide('postgresUrl', server.url);
}
