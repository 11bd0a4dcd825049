import { ValidationError, validateIds } from 'chatlane';
import { intakeContext, runStep } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';

const places = {
  thread: (threadId) => ({ threadId, channelId: 'room' }),
  channel: (channelId) => ({ channelId }),
  message: (id) => ({ id }),
  author: (userId) => ({ author: { userId } }),
};

describe.each(Object.entries(places))('the %s id', (owner, withId) => {
  it.each([
    ['empty', ''],
    ['too long', 'secret'.padEnd(1025, 'x')],
    ['broken by a line end', 'secret\n'],
    ['holding a NUL', 'secret\0'],
    ['holding a C1 control', 'secret\x85'],
  ])('is refused when %s, and not quoted', async (_, id) => {
    const ctx = intakeContext({ text: 'secret', ...withId(id) });

    expect(await runStep(validateIds(), ctx)).toEqual({ calledNext: false });
    expect(ctx.outcome).toEqual({ status: 'refused', error: expect.any(ValidationError) });
    expect(ctx.outcome.error.message).toContain(`its ${owner} id`);
    expect(ctx.outcome.error.message).not.toContain('secret');
  });

  it('may be in any script', async () => {
    expect(await runStep(validateIds(), intakeContext(withId('部屋 é 🙂')))).toEqual({ calledNext: true });
  });
});

it('refuses an id that is no string', async () => {
  const ctx = intakeContext({ id: 42 });
  await runStep(validateIds(), ctx);

  expect(ctx.outcome.status).toBe('refused');
});

it('takes an id of 1,024 characters', async () => {
  expect(await runStep(validateIds(), intakeContext({ id: 'x'.repeat(1024) }))).toEqual({ calledNext: true });
});

it('refuses a thread that fits no address', async () => {
  const ctx = intakeContext({ threadId: 'x'.repeat(300) });
  await runStep(validateIds(), ctx);

  expect(ctx.outcome).toMatchObject({ status: 'refused', error: { message: expect.stringContaining('255') } });
});
