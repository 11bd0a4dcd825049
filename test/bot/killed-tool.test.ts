import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runProgram } from '../host/support/program.js';
import { tempFolder } from '../host/support/stores.js';

it('shows both calls of a tool that a SIGKILL has cut off', async () => {
  const path = join(tempFolder(), 'runs.sqlite');
  const start = (finishes: boolean) =>
    runProgram('test/bot/support/paying-bot.ts', [JSON.stringify({ path, finishes })]);
  const first = start(false);
  await first.printed(/Paying/);
  first.child.kill('SIGKILL');
  await first.ended;
  const [, timeline] = await start(true).printed(/Timeline: (.*)\n/);

  expect(JSON.parse(timeline!).map(({ type, output }) => output ?? type)).toEqual([
    'attempt',
    'model',
    'tool',
    'attempt',
    '"paid"',
    'model',
    'send',
  ]);
});
