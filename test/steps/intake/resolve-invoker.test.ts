import { InvalidAgentDefinitionError, resolveInvoker } from 'chatlane';
import { intakeContext, runStep } from 'chatlane/testing';
import { expect, it, vi } from 'vitest';

it('sets the invoker before the later steps run', async () => {
  const step = resolveInvoker(async ({ message }) => ({ user: message.author.userId }));
  const later = vi.fn();
  await runStep(step, intakeContext(), (ctx) => later(ctx.invoker));

  expect(later).toHaveBeenCalledExactlyOnceWith({ user: 'user-1' });
});

it.each([undefined, 'set earlier'])('leaves the invoker %s without a resolver', async (invoker) => {
  const ctx = intakeContext({ invoker });

  expect(await runStep(resolveInvoker(), ctx)).toEqual({ calledNext: true });
  expect(ctx.invoker).toBe(invoker);
});

it('lets a throw of the resolver through', async () => {
  const step = resolveInvoker(() => Promise.reject(new Error('directory down')));

  await expect(runStep(step, intakeContext())).rejects.toThrow('directory down');
});

it('refuses a resolver that is no function', () => {
  expect(() => resolveInvoker('admin')).toThrow(InvalidAgentDefinitionError);
});
