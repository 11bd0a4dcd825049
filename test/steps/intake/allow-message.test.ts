import { allowMessage, InvalidAgentDefinitionError } from 'chatlane';
import { intakeContext, runStep } from 'chatlane/testing';
import { expect, it, vi } from 'vitest';

it('passes on a message that the predicate allows', async () => {
  const ctx = intakeContext();
  const predicate = vi.fn(async () => true);

  expect(await runStep(allowMessage(predicate), ctx)).toEqual({ calledNext: true });
  expect(predicate).toHaveBeenCalledExactlyOnceWith(ctx.incoming);
});

it.each([
  ['false', () => false],
  ['a promise of false', async () => false],
  ['nothing', () => {}],
])('skips a message when the predicate returns %s', async (_, predicate) => {
  const ctx = intakeContext();

  expect(await runStep(allowMessage(predicate), ctx)).toEqual({ calledNext: false });
  expect(ctx.outcome).toEqual({ status: 'skipped', reason: 'not allowed' });
});

it('lets a throw of the predicate through', async () => {
  const step = allowMessage(() => Promise.reject(new Error('database down')));

  await expect(runStep(step, intakeContext())).rejects.toThrow('database down');
});

it('needs a predicate', () => {
  expect(() => allowMessage()).toThrow(new InvalidAgentDefinitionError('allowMessage: expected a function.'));
});
