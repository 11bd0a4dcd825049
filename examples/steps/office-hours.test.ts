import { createTestClock, intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { officeHours } from './office-hours.js';

it('skips a message at closing time', async () => {
  const ctx = intakeContext({ clock: createTestClock(new Date('2030-01-07T17:00Z')) });
  const { calledNext } = await runStep(officeHours(9, 17), ctx);

  expect(calledNext).toBe(false);
  expect(ctx.outcome).toEqual({ status: 'skipped', reason: 'closed' });
});

it('lets a message in at opening time', async () => {
  const ctx = intakeContext({ clock: createTestClock(new Date('2030-01-07T09:00Z')) });

  expect(await runStep(officeHours(9, 17), ctx)).toEqual({ calledNext: true });
});
