import { intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { skipStale } from './single-step.js';

it('skips an old message', async () => {
  const ctx = intakeContext({ sentAt: new Date('2020-01-01') });
  await runStep(skipStale(60_000), ctx);
  expect(ctx.outcome).toEqual({ status: 'skipped', reason: 'stale' });
});

it('passes on a message that is just young enough', async () => {
  const ctx = intakeContext();
  await ctx.clock.advance(60_000);
  expect(await runStep(skipStale(60_000), ctx)).toEqual({ calledNext: true });
});
