import type { ChatPayload, ExecutionContext, ExecutionMiddleware } from '../public.js';

const NOTE =
  'This request is unfinished, since its sender wrote again before you were done. When you answer their next message, which may change it, go on with both. Repeat no call that has a result.';

/**
 * Lets a sender correct a run that is at work. If they have written again, its next tool call is not made, and it ends
 * as `steered`. The later message's run then goes on with both. It does nothing for an agent with no memory.
 *
 * @example engine.execution.before('respond', steer());
 */
export function steer(): ExecutionMiddleware {
  return async function steer(ctx, next) {
    if (!ctx.memory || !isWritten(ctx.input)) return next();
    ctx.memory.catchUpAfterWaits();
    ctx.aroundTool(async (call, next) => {
      if (call.approved || call.resumed || !(await isCorrected(ctx))) return next();
      ctx.endAgent('steered');
    });
    await next();
    if (ctx.skipped === 'steered') ctx.memory.markUnfinished(NOTE);
  };
}

async function isCorrected({ laterRuns }: ExecutionContext): Promise<boolean> {
  return (await laterRuns({ own: true })).some(({ input }) => isWritten(input));
}

/** False for a click or a reaction, and for a trigger or a reminder, whose message has no id. */
function isWritten({ interaction, message }: ChatPayload): boolean {
  return interaction?.type !== 'action' && interaction?.type !== 'reaction' && message.id !== '';
}
