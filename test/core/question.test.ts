import { ValidationError } from 'chatlane';
import { executionContext } from 'chatlane/testing';
import { expect, it } from 'vitest';

const options = ['Europe', 'Don’t know', 'C', 'C#', 'İzmir', 'Straße', 'Sí', '1'].map((label, index) => ({
  id: `id-${index + 1}`,
  label,
}));

it.each([
  ['  EUROPE\n', 1],
  ['Europe!', 1],
  ['«europe»', 1],
  ['Ｅｕｒｏｐｅ。', 1],
  ['Euro\u200bpe', 1],
  ["don't   know", 2],
  ['c', 3],
  ['c#.', 4],
  ['izmir', 5],
  ['STRASSE', 6],
  ['¡si\u0301!', 7],
  ['ID-2', 2],
  ['2', 2],
  ['(2)', 2],
  ['٢', 2],
  ['२.', 2],
  ['2️⃣', 2],
  ['4. C#', 4],
  ['1', 8],
  ['not Europe', undefined],
  ['C++', undefined],
  ['-2', undefined],
  ['2.5', undefined],
  ['9', undefined],
  ['?', undefined],
])('takes %j for option %s', async (text, number) => {
  const answer = await executionContext({ answers: [text] }).ask({ body: 'Which?', options });

  expect(answer).toEqual({ text, option: number && `id-${number}` });
});

it("lets a user's test script the answers, and read the questions", async () => {
  const ctx = executionContext({ answers: [{ text: 'x', option: 'id-3' }, undefined, 'Ada'] });
  const bodies = ['a', 'b', 'c', 'd'];
  const answers = await Promise.all(bodies.map((body) => ctx.ask({ body })));

  expect(answers).toEqual([{ text: 'x', option: 'id-3' }, undefined, { text: 'Ada' }, undefined]);
  expect(ctx.asked).toEqual(bodies.map((body) => ({ body })));
  await expect(ctx.ask({ body: '' })).rejects.toThrow(ValidationError);
});
