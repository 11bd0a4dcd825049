import type { ChatPayload, ExecutionContext, ExecutionMiddleware, LaterRun } from '../public.js';

const NOTE =
  'This request is unfinished, since its sender wrote again before you were done. When you answer their next message, which may change it, go on with both. Repeat no call that has a result.';
const MARK_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/**
 * Lets a sender correct a run that is at work. If they have written again, its next tool call is not made, and it ends
 * as `steered`. The later message's run then goes on with both. It does nothing for an agent with no memory.
 * If a step skips that run, it sets `ctx.unfinished`. So put it after `replyOnFailure`, and before any step that may skip.
 *
 * @example engine.execution.use(steer());
 */
export function steer(): ExecutionMiddleware {
  return async function steer(ctx, next) {
    if (!ctx.memory || !isWritten(ctx.input)) return next();
    ctx.memory.catchUpAfterWaits();
    ctx.aroundTool(async (call, next) => {
      if (call.approved || call.resumed || !(await findCorrection(ctx))) return next();
      ctx.endAgent('steered');
    });
    await next();
    if (ctx.skipped === undefined || ctx.skipped === 'paused') return;
    if (ctx.skipped === 'steered') ctx.memory.markUnfinished(NOTE);
    // The mark says that this run was to go on with a steered request. A reset has forgotten that request.
    else if (!(await ctx.values.get(`steered:${ctx.runId}`))) return;
    else if (!(await ctx.memory.load()).some(({ unfinished }) => unfinished)) return;

    const later = await findCorrection(ctx);
    if (later) return ctx.values.set(`steered:${later.runId}`, true, MARK_KEPT_MS);
    if (ctx.halted) return;
    ctx.unfinished = true;
    ctx.report(new Error(`Agent "${ctx.agent}": run ${ctx.runId} was skipped, so a steered request is unfinished.`));
  };
}

async function findCorrection({ laterRuns }: ExecutionContext): Promise<LaterRun | undefined> {
  return (await laterRuns({ own: true })).find(({ input }) => isWritten(input));
}

/** False for a click or a reaction, and for a trigger or a reminder, whose message has no id. */
function isWritten({ interaction, message }: ChatPayload): boolean {
  return interaction?.type !== 'action' && interaction?.type !== 'reaction' && message.id !== '';
}
