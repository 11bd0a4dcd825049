import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

it('types its uses as usage.ts says', () => {
  const { stdout, status } = spawnSync('npx', ['tsc', '-p', 'test/types'], { encoding: 'utf8' });

  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});
