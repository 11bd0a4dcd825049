import { skipBots } from 'chatlane';
import { intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

it('skips a message from another bot', async () => {
  const ctx = intakeContext({ author: { isBot: true } });

  expect(await runStep(skipBots(), ctx)).toEqual({ calledNext: false });
  expect(ctx.outcome).toEqual({ status: 'skipped', reason: 'bot' });
});

it.each([false, 'unknown'] as const)('lets in an author whose isBot is %s', async (isBot) => {
  const ctx = intakeContext({ author: { isBot } });

  expect(await runStep(skipBots(), ctx)).toEqual({ calledNext: true });
  expect(ctx.outcome).toBeUndefined();
});
