import { skipSelf } from 'chatlane';
import { intakeContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

it("skips the bot's own message", async () => {
  const ctx = intakeContext({ author: { isMe: true } });

  expect(await runStep(skipSelf(), ctx)).toEqual({ calledNext: false });
  expect(ctx.outcome).toEqual({ status: 'skipped', reason: 'own message' });
});

it.each([false, true])('passes on a message from anyone else (isBot: %s)', async (isBot) => {
  const ctx = intakeContext({ author: { isBot } });

  expect(await runStep(skipSelf(), ctx)).toEqual({ calledNext: true });
  expect(ctx.outcome).toBeUndefined();
});
