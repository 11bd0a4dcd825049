import type { ExecutionMiddleware } from '../../pipeline/execution-context.js';

/** Adds the message and its answer to the conversation, once the steps after this one are through. */
export function remember(): ExecutionMiddleware {
  return async function remember(ctx, next) {
    await next();
    ctx.memory?.save({ messages: [ctx.prompt, ...ctx.answer], taint: [...ctx.taint] });
  };
}
