import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { OPTIMIZE_LATE } from '../../support/node-flags.js';
import { compiled, compiledTogether } from './compiled.js';
import { until } from './rig.js';
import { tempFolder } from './stores.js';

type Env = Record<string, string>;
export const CLI = 'src/host/cli.ts';

/** Runs one of the project's TypeScript files in an empty folder, with no environment but the one given. */
export const runProgram = (file: string, args: string[] = [], env: Env = {}) => run([compiled(file), ...args], env);

/** The same under tsx, as a reader runs it. That is slow, so it is for one test of each program. */
export const runSource = (file: string, args: string[] = [], env: Env = {}) =>
  run(['--import', pathToFileURL('node_modules/tsx/dist/loader.mjs').href, resolve(file), ...args], env);

/** `chatlane start` on a file that exports an app. */
export function runApp(file: string, env: Env = {}) {
  const [cli, app] = compiledTogether(CLI, file);
  return run([cli!, 'start', app!], env);
}

function run(args: string[], env: Env) {
  const cwd = tempFolder();
  const child = spawn(process.execPath, [...OPTIMIZE_LATE, ...args], {
    cwd,
    env: { TSX_TSCONFIG_PATH: resolve('tsconfig.json'), ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const ended = once(child, 'close').then(([code]) => ({ code, output }));
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await ended;
  });
  return { child, cwd, ended, printed: (pattern: RegExp) => until(() => pattern.exec(output)) };
}
