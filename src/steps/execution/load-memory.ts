import type { Turn } from '../../core/run.js';
import { repairMessages } from '../../core/transcript.js';
import type { ExecutionMiddleware } from '../../pipeline/execution-context.js';

/** Puts the conversation's latest turns in front of `ctx.history`. The run takes on their taint. */
export function loadMemory(): ExecutionMiddleware {
  return async function loadMemory(ctx, next) {
    if (ctx.memory) {
      const turns = recentTurns(await ctx.memory.load(), ctx.memory.maxMessages);
      ctx.history = [...turns.flatMap((turn) => repairMessages(turn.messages)), ...ctx.history];
      ctx.addTaint(...turns.flatMap((turn) => turn.taint));
    }
    await next();
  };
}

/** The newest turns that fit. A turn is never cut, since a tool call must keep its result. */
function recentTurns(turns: Turn[], maxMessages: number): Turn[] {
  let room = maxMessages;
  return turns.slice(turns.findLastIndex(({ messages }) => (room -= messages.length) < 0) + 1);
}
