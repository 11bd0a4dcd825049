import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

it('takes real adapters and a real state with no cast', () => {
  const { stdout, status } = spawnSync('npx', ['tsc', '-p', 'test/bot/support/tsconfig.types.json'], {
    encoding: 'utf8',
  });

  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
