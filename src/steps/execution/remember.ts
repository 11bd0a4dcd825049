import { mend } from '../../core/transcript.js';
import type { ExecutionContext, ExecutionMiddleware } from '../../pipeline/execution-context.js';

/** Adds the message and its answer to the conversation. A run that fails is remembered if it had said or done anything. */
export function remember(): ExecutionMiddleware {
  return async function remember(ctx, next) {
    try {
      await next();
    } catch (error) {
      if (mend(ctx.answer).length > 0) save(ctx);
      throw error;
    }
    save(ctx);
  };
}

function save({ memory, prompt, answer, taint }: ExecutionContext): void {
  memory?.save({ messages: mend([prompt, ...answer]), taint: [...taint] });
}
