import { replyOnFailure } from 'chatlane';
import { executionContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

const error = new Error('down');
const failing = () => Promise.reject(error);

it.each([
  [true, []],
  [false, ['Sorry.']],
])('apologizes only for a failure that is final (willRetry: %s)', async (willRetry, replies) => {
  const ctx = executionContext({ willRetry });

  await expect(runStep(replyOnFailure('Sorry.'), ctx, failing)).rejects.toBe(error);
  expect(ctx.replies).toEqual(replies);
});

it("keeps the run's own error if the apology fails too", async () => {
  const ctx = Object.assign(executionContext(), { reply: () => Promise.reject(new Error('blocked')) });

  await expect(runStep(replyOnFailure('Sorry.'), ctx, failing)).rejects.toBe(error);
  expect(ctx.reported).toMatchObject([{ cause: { message: 'blocked' } }]);
});

it('refuses a blank text', () => {
  expect(() => replyOnFailure(' ')).toThrow('replyOnFailure');
});
