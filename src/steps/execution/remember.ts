import { ChatError } from '../../core/errors.js';
import { readFailure } from '../../core/failure.js';
import { asHistory, repairMessages } from '../../core/transcript.js';
import type { ExecutionContext, ExecutionMiddleware } from '../../pipeline/execution-context.js';

const REFUSALS = new Set<unknown>([400, 403, 413, 415, 422, 451]);

/** Adds the message and its answer to the conversation. A run that fails is remembered if anything was said or done. */
export function remember(): ExecutionMiddleware {
  return async function remember(ctx, next) {
    try {
      await next();
    } catch (error) {
      if (repairMessages(ctx.answer).length > 0) save(ctx);
      // A step above this one may yet apologize, and "try again" then refers to this message.
      else if (!wasRefused(error)) save(ctx, { ifSeen: true });
      throw error;
    }
    save(ctx);
  };
}

function save({ memory, prompt, answer, taint }: ExecutionContext, ...options: [{ ifSeen: true }?]): void {
  memory?.save({ messages: asHistory([prompt, ...answer]), taint: [...taint] }, ...options);
}

/** A message that the model's provider refused would be refused again with each later one. */
function wasRefused(error: unknown): boolean {
  return !(error instanceof ChatError) && REFUSALS.has(readFailure(error).status);
}
