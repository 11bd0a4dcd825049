import type { Middleware } from '../pipeline/stack.js';

/** Runs one step by itself; what it throws reaches the test. `rest` stands in for the steps after it. */
export async function runStep<C>(
  step: Middleware<C>,
  ctx: NoInfer<C>,
  rest?: (ctx: C) => unknown,
): Promise<{ calledNext: boolean }> {
  let calledNext = false;
  await step(ctx, async () => {
    calledNext = true;
    await rest?.(ctx);
  });
  return { calledNext };
}
