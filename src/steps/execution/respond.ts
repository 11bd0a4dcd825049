import type { ExecutionMiddleware } from '../../pipeline/execution-context.js';

/** Has the agent answer, unless a step has set `ctx.skipped`. */
export function respond(): ExecutionMiddleware {
  return async function respond(ctx, next) {
    if (ctx.skipped === undefined) await ctx.runAgent();
    await next();
  };
}
