import { rmSync } from 'node:fs';
import type { TestProject } from 'vitest/node';
import { PROGRAMS } from './compiled.js';
import { hasLocalPostgres, startPostgres } from './postgres.js';

declare module 'vitest' {
  interface ProvidedContext {
    postgresUrl: string;
  }
}

/** Vitest's global setup: the server behind `describePostgres`. A test that stops its server starts its own. */
export function setup(project: TestProject) {
  process.once('exit', () => rmSync(PROGRAMS, { recursive: true, force: true }));
  if (process.env.DATABASE_URL || !hasLocalPostgres) return;
  // This server never crashes, so it need not wait for the disk.
  const server = startPostgres(['fsync=off', 'max_connections=300']);
  // Not a teardown, which Ctrl-C skips.
  process.once('exit', server.remove);
  project.provide('postgresUrl', server.url);
}
