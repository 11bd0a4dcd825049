import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { compiled } from './compiled.js';
import { until } from './rig.js';
import { tempFolder } from './stores.js';

/** Runs one of the project's TypeScript files in an empty folder, with no environment but the one given. */
export function runProgram(file: string, args: string[] = [], env: Record<string, string> = {}) {
  const cwd = tempFolder();
  const tsx = pathToFileURL('node_modules/tsx/dist/loader.mjs').href;
  // An example is run as its readers run it, and `start` imports a TypeScript file.
  const program =
    file.startsWith('examples/') || args[0] === 'start' ? ['--import', tsx, resolve(file)] : [compiled(file)];
  const child = spawn(process.execPath, [...program, ...args], {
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
