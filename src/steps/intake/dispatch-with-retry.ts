import { z } from 'zod';
import { sleep, TIMER_MAX_MS } from '../../core/clock.js';
import { CHAT_INTAKE_FAILED_ERROR_CODE } from '../../core/constants.js';
import { ChatError, toError, ValidationError } from '../../core/errors.js';
import type { RunRequest, StoredRun } from '../../core/host.js';
import { checkOptions, idSchema } from '../../core/options.js';
import { platformSchema } from '../../core/platform.js';
import { readQuestionButton } from '../../core/question.js';
import type { IntakeContext, IntakeMiddleware, IntakeOutcome } from '../../pipeline/intake-context.js';
import { passClick } from './decide-approval.js';
import { type ConversationOptions, requestRun } from './run-request.js';

export interface DispatchOptions extends ConversationOptions {
  /** The wait before each retry. Default `[1000, 2000]`. */
  delaysMs?: readonly number[];
}

type Unstored = { agent: string; error: Error };

const optionsSchema = z.strictObject({
  delaysMs: z.array(z.number().min(0).max(TIMER_MAX_MS)).optional(),
  account: idSchema.optional(),
  groupMemory: z.enum(['channel', 'thread']).optional(),
  platform: platformSchema.optional(),
});

/** Stores one run for each subscribed agent, retrying a write that fails. Goes on once all are stored. */
export function dispatchWithRetry(options: DispatchOptions = {}): IntakeMiddleware {
  checkOptions('dispatchWithRetry', optionsSchema, options);
  const { delaysMs = [1000, 2000] } = options;

  return async function dispatchWithRetry(ctx, next) {
    const { interaction } = ctx.incoming;
    // The answer to a question is for the run that asked, and starts none.
    if (interaction?.type === 'action' && readQuestionButton(interaction.id)) return passClick(ctx, interaction);
    const requests: RunRequest[] = [];
    const refusals: Unstored[] = [];
    for (const agent of ctx.host.agents) {
      const request = await requestRun(ctx, agent, options);
      if (request instanceof Error) refusals.push({ agent: agent.name, error: request });
      else if (request) requests.push(request);
    }

    const results: (StoredRun | Unstored)[] = [];
    for (const storing of requests.map((request) => store(ctx, request, delaysMs))) results.push(await storing);
    ctx.outcome = toOutcome(ctx, [...results, ...refusals]);
    if (ctx.outcome.status === 'accepted') await next();
  };
}

async function store(ctx: IntakeContext, run: RunRequest, delaysMs: readonly number[]): Promise<StoredRun | Unstored> {
  for (let attempt = 0; ; attempt++) {
    try {
      const { runId, deduplicated } = await ctx.host.dispatch(run);
      return { agent: run.agent, runId, deduplicated };
    } catch (error) {
      const delayMs = error instanceof ValidationError ? undefined : delaysMs[attempt];
      const again = delayMs !== undefined && (await sleep(ctx.clock, delayMs, ctx.signal));
      if (!again) return { agent: run.agent, error: toError(error) };
    }
  }
}

function toOutcome({ channel, incoming }: IntakeContext, results: (StoredRun | Unstored)[]): IntakeOutcome {
  if (results.length === 0) return { status: 'skipped', reason: 'no subscriber' };
  const runs = results.filter((result) => 'runId' in result);
  if (runs.length === results.length) return { status: 'accepted', runs };

  const unstored = results.filter((result) => 'error' in result);
  const transient = unstored.find(({ error }) => !(error instanceof ValidationError));
  const status = transient ? 'failed' : 'refused';
  const agents = unstored.map(({ agent }) => `"${agent}"`).join(', ');
  const error = new ChatError(
    CHAT_INTAKE_FAILED_ERROR_CODE,
    `Channel "${channel.name}", adapter "${incoming.adapter}": a message ${transient ? 'could not be stored' : 'was refused'} for agent ${agents}.`,
    { cause: (transient ?? unstored[0])?.error },
  );
  return { status, error, runs };
}
