#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { toError } from '../core/errors.js';
import type { App } from './http/index.js';

const USAGE = `Usage: chatlane start <file> [--check]

Runs the app or bot that <file> exports by default, until SIGTERM or Ctrl-C.
  --check  Checks the app and exits. It connects to nothing and creates no database.`;

async function loadApp(file: string): Promise<App> {
  if (!existsSync(file)) throw new Error(`There is no file "${file}".`);
  const { default: app } = (await import(pathToFileURL(file).href).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_UNKNOWN_FILE_EXTENSION') throw error;
    throw new Error(`This Node cannot load "${file}". For TypeScript, install tsx and set NODE_OPTIONS=--import=tsx.`);
  })) as { default?: App };
  if (typeof app?.check !== 'function')
    throw new Error(`"${file}" must have: export default createApp({ … }), or createBot({ … }).`);
  return app;
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { check: { type: 'boolean' }, help: { type: 'boolean', short: 'h' } },
  });
  if (values.help) return console.log(USAGE);
  const [command, file, ...extra] = positionals;
  if (command !== 'start' || !file || extra.length > 0) throw new Error(USAGE);

  const app = await loadApp(file);
  if (values.check) {
    await app.check();
    console.log(`${file} is ready to start.`);
    // The file may have opened a client of its own.
    process.exit(0);
  }
  await app.start();
  console.log(app.url ? `Listening on ${app.url}` : 'Started, with no HTTP server.');
}

await main().catch((thrown: unknown) => {
  const error = toError(thrown);
  // These are bugs in the file, for which the place matters.
  const isBug = [SyntaxError, ReferenceError, TypeError].some((kind) => error instanceof kind) && !('code' in error);
  console.error(isBug ? error.stack : error.message);
  process.exit(1);
});
