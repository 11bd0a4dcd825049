import { z } from 'zod';
import { CHAT_REQUEST_ERROR_CODE } from '../../core/constants.js';
import { ChatError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import type { ExecutionMiddleware } from '../../pipeline/execution-context.js';

const textSchema = z.string().regex(/\S/, 'expected the text of the reply');

/**
 * Tells a sender, once, that their message's run has failed for good, so they do not wait for an answer.
 *
 * @example engine.execution.use(replyOnFailure('Sorry, that did not work. Please try again.'));
 */
export function replyOnFailure(text: string): ExecutionMiddleware {
  checkOptions('replyOnFailure', textSchema, text);

  return async function replyOnFailure(ctx, next) {
    try {
      await next();
    } catch (error) {
      if (ctx.willRetry(error)) throw error;
      await ctx.reply(text).catch((cause: unknown) => {
        const message = `Agent "${ctx.agent}": the sender could not be told that run ${ctx.runId} failed.`;
        ctx.report(new ChatError(CHAT_REQUEST_ERROR_CODE, message, { cause }));
      });
      throw error;
    }
  };
}
