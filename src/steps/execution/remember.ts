import { repairMessages } from '../../core/transcript.js';
import type { ExecutionContext, ExecutionMiddleware } from '../../pipeline/execution-context.js';

/** Adds the message and its answer to the conversation. A run that fails is remembered if it had said or done anything. */
export function remember(): ExecutionMiddleware {
  return async function remember(ctx, next) {
    try {
      await next();
    } catch (error) {
      if (repairMessages(ctx.answer).length > 0) save(ctx);
      throw error;
    }
    save(ctx);
  };
}

function save({ memory, prompt, answer, taint }: ExecutionContext): void {
  memory?.save({ messages: repairMessages([prompt, ...answer]), taint: [...taint] });
}
