import { allowMessage, checkText, dispatchWithRetry, resolveInvoker, skipSelf, validateIds } from 'chatlane';
import { intakeContext } from 'chatlane/testing';
import compose from 'koa-compose';
import { expect, it, vi } from 'vitest';

const run = compose([
  skipSelf(),
  validateIds(),
  allowMessage(({ message }) => message.author.userId === 'user-1'),
  checkText(),
  resolveInvoker(() => 'owner'),
  dispatchWithRetry({ delaysMs: [] }),
]);

it('stores a run under bare koa-compose, and then calls what follows', async () => {
  const ctx = intakeContext();
  const after = vi.fn(() => ctx.host.runs.length);
  await run(ctx, after);

  expect(ctx.host.runs).toMatchObject([{ invoker: 'owner' }]);
  expect(after).toHaveReturnedWith(1);
});

it.each([
  [{ author: { isMe: true } }, 'skipped'],
  [{ id: '' }, 'refused'],
  [{ author: { userId: 'stranger' } }, 'skipped'],
  [{ text: '' }, 'refused'],
])('leaves %j %s with no help from a channel', async (message, status) => {
  const ctx = intakeContext(message);
  await run(ctx);

  expect(ctx.outcome.status).toBe(status);
  expect(ctx.host.runs).toEqual([]);
});

it('records a store failure as the outcome', async () => {
  const ctx = intakeContext();
  ctx.host.fail();
  await run(ctx);

  expect(ctx.outcome.status).toBe('failed');
});
