import { z } from 'zod';
import {
  type ChatPayload,
  checkOptions,
  type ExecutionContext,
  type ExecutionMiddleware,
  type LaterRun,
  sleep,
} from '../public.js';

/** A burst is answered at its tenth message, whether or not its sender has paused. An album has no more. */
const MAX_MESSAGES = 10;
const COUNT_KEPT_MS = 24 * 60 * 60 * 1000;

/**
 * Gives one answer to a sender's messages that come within `withinMs` (default 1 s) of each other.
 * The earlier ones are remembered and skipped as `merged`, so it does nothing for an agent with no memory.
 *
 * @example engine.execution.use(mergeBursts());
 */
export function mergeBursts(options: { withinMs?: number } = {}): ExecutionMiddleware {
  checkOptions('mergeBursts', z.strictObject({ withinMs: z.int().min(1).max(60_000).optional() }), options);
  const { withinMs = 1000 } = options;

  return async function mergeBursts(ctx, next) {
    if (ctx.skipped !== undefined || ctx.isAnswer) return next();
    // Decided once, so that a run which has begun to answer is not merged on a retry.
    const merge = () => mergeIntoNext(ctx, withinMs);
    if (ctx.memory && isWritten(ctx.input) && (await ctx.once('merged', merge, { repeatable: true })))
      ctx.skipped = 'merged';
    await next();
  };
}

/** False for a click, a command, an edit or a reaction, and for a trigger, whose message has no id. */
function isWritten({ interaction, message }: ChatPayload): boolean {
  return !interaction && message.id !== '';
}

/** Whether a later run will answer for this one. That run is told how long the burst is by now. */
async function mergeIntoNext(ctx: ExecutionContext, withinMs: number): Promise<boolean> {
  const count = (await ctx.values.get<number>(`burst:${ctx.runId}`)) ?? 1;
  if (count >= MAX_MESSAGES) return false;

  let followUp = await findFollowUp(ctx, withinMs);
  const leftMs = ctx.receivedAt + withinMs - ctx.clock.now();
  if (!followUp && leftMs > 0 && (await sleep(ctx.clock, leftMs, ctx.signal)))
    followUp = await findFollowUp(ctx, withinMs);
  if (followUp) await ctx.values.set(`burst:${followUp.runId}`, count + 1, COUNT_KEPT_MS);
  return followUp !== undefined;
}

async function findFollowUp(
  { input: own, receivedAt, laterRuns }: ExecutionContext,
  withinMs: number,
): Promise<LaterRun | undefined> {
  const next = (await laterRuns()).find(
    ({ input }) =>
      input.adapter === own.adapter &&
      input.threadId === own.threadId &&
      input.message.author.id === own.message.author.id,
  );
  if (!next || !isWritten(next.input)) return undefined;
  // An album's parts are sent at one moment, however long each takes to download.
  const { attachments, sentAt } = next.input.message;
  const sameAlbum = attachments && own.message.attachments && sentAt && sentAt === own.message.sentAt;
  return sameAlbum || next.receivedAt - receivedAt <= withinMs ? next : undefined;
}
