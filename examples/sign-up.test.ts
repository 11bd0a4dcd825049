import { createBot } from 'chatlane/bot';
import { createTestBot, executionContext } from 'chatlane/testing';
import { expect, it, vi } from 'vitest';
import { signUp } from './sign-up.js';

it('signs a guest up, and asks again for a size that is no option', async () => {
  const save = vi.fn(async () => {});
  const bot = createTestBot((offline) =>
    createBot({ ...offline, allowMessage: () => true, agent: ({ context }) => signUp(context, save) }),
  );
  for (const text of ['Hello', 'Ada', 'huge', ' m', 'VEGETARIAN!']) {
    await bot.send(text);
    await bot.replies();
  }

  expect(save.mock.calls).toEqual([[{ name: 'Ada', size: 'M', meal: 'veg' }]]);
  expect((await bot.replies()).at(-1)).toBe('See you there, Ada!');
});

it('saves nothing if a question expires', async () => {
  const [ctx, save] = [executionContext({ answers: ['Ada', 'L'] }), vi.fn()];
  await signUp(ctx, save);

  expect(ctx.asked).toHaveLength(3);
  expect(ctx.replies).toEqual([expect.stringContaining('not signed you up')]);
  expect(save).not.toHaveBeenCalled();
});
