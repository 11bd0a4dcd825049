import fc from 'fast-check';
import { expect, it } from 'vitest';
import { closeMarkup } from '../../src/text/markdown/partial.js';
import { faultsIn, modelAnswer, sourceOf } from '../text/support/model-text.js';
import { RICH_PLATFORMS, startRich } from './support/rich.js';

it.each(RICH_PLATFORMS)('$name shows what a model has typed, whole and as a stream so far', async (rich) => {
  const bot = await startRich(rich);
  async function show(body: string) {
    bot.chat.clear();
    if (body.trim()) await bot.send({ body, format: 'markdown' });
    return bot.shown().join('');
  }
  const property = fc.asyncProperty(modelAnswer, fc.noBias(fc.nat(999)), async (answer, share) => {
    const source = sourceOf(answer);
    const soFar = source.slice(0, Math.ceil((share * source.length) / 1000));

    expect(faultsIn(await show(source), answer), source).toEqual([]);
    expect(faultsIn(await show(closeMarkup(soFar)), answer, soFar.length), soFar).toEqual([]);
  });
  await fc.assert(property, { seed: 12, numRuns: 60 });

  expect(bot.errors).toEqual([]);
});
