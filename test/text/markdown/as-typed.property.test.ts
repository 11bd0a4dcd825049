import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseMarkdown } from '../../../src/text/markdown/parse.js';
import { closeMarkup } from '../../../src/text/markdown/partial.js';
import { PLAIN, writeBlocks } from '../../../src/text/markdown/write.js';
import { splitMessage } from '../../../src/text/split-message.js';
import { faultsIn, modelAnswer, sourceOf } from '../support/model-text.js';

const plain = (body: string) => writeBlocks(parseMarkdown(body), { ...PLAIN, quote: (inner) => inner });

it('keeps what a model has typed', () => {
  const property = fc.property(modelAnswer, (answer) => {
    expect(faultsIn(plain(sourceOf(answer)), answer), sourceOf(answer)).toEqual([]);
  });
  fc.assert(property, { seed: 12, numRuns: 1000 });
});

it('keeps it wherever a stream stops', () => {
  const property = fc.property(modelAnswer, (answer) => {
    const source = sourceOf(answer);
    for (let length = 1; length <= source.length; length++) {
      const soFar = source.slice(0, length);
      expect(faultsIn(plain(closeMarkup(soFar)), answer, length), soFar).toEqual([]);
    }
  });
  fc.assert(property, { seed: 12, numRuns: 60 });
});

it('keeps it across the cuts between parts', () => {
  const property = fc.property(modelAnswer, fc.integer({ min: 100, max: 200 }), (answer, maxChars) => {
    const parts = [...splitMessage({ body: sourceOf(answer), format: 'markdown' }, { maxChars })];

    expect(faultsIn(parts.map(({ body }) => plain(body)).join(''), answer), sourceOf(answer)).toEqual([]);
  });
  fc.assert(property, { seed: 12, numRuns: 300 });
});
