import { executionContext, runStep } from 'chatlane/testing';
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { expect, it, onTestFinished, vi } from 'vitest';
import { tokenBudget } from './token-budget.js';

const usage = { inputTokens: 500, outputTokens: 100, totalTokens: 600 };

it('turns a sender away until the next day, and nobody else', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const step = tokenBudget(new RateLimiterMemory({ points: 1000, duration: 86_400 }));
  async function ask(userId: string) {
    const ctx = executionContext({ author: { userId }, usage });
    return (await runStep(step, ctx)).calledNext ? 'answered' : ctx.replies[0];
  }

  expect([await ask('a'), await ask('a'), await ask('b')]).toEqual(['answered', 'answered', 'answered']);
  expect(await ask('a')).toBe('You have used up your tokens for today.');
  vi.advanceTimersByTime(86_400_000);
  expect(await ask('a')).toBe('answered');
});

it('counts the tokens of an attempt that fails', async () => {
  const budget = new RateLimiterMemory({ points: 1000, duration: 86_400 });
  const failing = () => Promise.reject(new Error('down'));

  await expect(runStep(tokenBudget(budget), executionContext({ usage }), failing)).rejects.toThrow('down');
  expect(await budget.get('test:user-1')).toMatchObject({ consumedPoints: 600 });
});
