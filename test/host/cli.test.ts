import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { compiled } from './support/compiled.js';
import { listRuns } from './support/fleet.js';
import { CLI, runApp, runProgram, runSource } from './support/program.js';
import { until } from './support/rig.js';

const APP = resolve('test/host/support/waiting-app.ts');

/** Starts the app, and sends SIGTERM while its agent is at work. */
async function terminateDuringRun() {
  const program = runApp(APP);
  const [, url] = await program.printed(/Listening on (\S+)\n/);
  await program.printed(/running/);
  program.child.kill('SIGTERM');
  await until(async () => (await fetch(`${url}/health`)).status === 503);
  return { ...program, runs: () => listRuns({ path: join(program.cwd, 'chatlane.sqlite') }) };
}

it('finishes a run on SIGTERM, with its reply, in a SQLite file by default', async () => {
  const { child, ended, runs } = await terminateDuringRun();
  child.stdin.write('\n');

  expect(await ended).toEqual({ code: 0, output: expect.stringContaining('disconnected after 1 reply') });
  expect(await runs()).toMatchObject([{ status: 'done' }]);
});

it('quits on a second signal, and leaves the run for the next start', async () => {
  const { child, ended, runs } = await terminateDuringRun();
  child.kill('SIGINT');

  expect((await ended).code).toBe(1);
  expect(await runs()).toMatchObject([{ status: 'queued' }]);
});

it('neither initializes, connects nor creates a file with --check', async () => {
  const { ended, cwd } = runSource(CLI, ['start', APP, '--check']);

  expect(await ended).toEqual({ code: 0, output: `${APP} is ready to start.\n` });
  expect(readdirSync(cwd)).toEqual([]);
});

it.each([
  [['--help'], 0, 'Usage: chatlane start'],
  [['run', APP], 1, 'Usage: chatlane start'],
  [['start', APP, '--chek'], 1, "Unknown option '--chek'"],
  [['start', 'my bot.js'], 1, 'There is no file "my bot.js"'],
  [['start', compiled('examples/logging.ts')], 1, 'must have: export default createApp'],
])('explains itself for %j', async (args, code, message) => {
  expect(await runProgram(CLI, args).ended).toEqual({ code, output: expect.stringContaining(message) });
});
