import { intakeContext, outboundContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';

it('tells whether the step called next()', async () => {
  expect(await runStep((_, next) => next(), intakeContext())).toEqual({ calledNext: true });
  expect(await runStep(() => {}, intakeContext())).toEqual({ calledNext: false });
});

it('runs a stand-in for the later steps inside next()', async () => {
  let seen;
  const step = (ctx, next) => next().then(() => void (seen = ctx.text));
  await runStep(step, outboundContext(), async (ctx) => (ctx.text = await Promise.resolve('rendered')));

  expect(seen).toBe('rendered');
});

it('lets an error of the later steps travel up through the step', async () => {
  const rest = () => Promise.reject(new Error('down'));

  await expect(runStep((_, next) => next(), outboundContext(), rest)).rejects.toThrow('down');
});
