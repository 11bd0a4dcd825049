import { toError } from '../../core/errors.js';
import { ExecutionPass } from '../../pipeline/compose-execution.js';
import { runModel } from '../model/model-loop.js';
import type { Ending } from '../stores/store.js';
import { actionsOf } from './actions.js';
import type { Agent } from './agent.js';
import type { Attempt } from './attempt.js';
import { AttemptContext } from './attempt-context.js';
import { StoredMemory } from './memory.js';
import { retryDelayMs } from './retry-policy.js';
import { type AgentCall, runInScope } from './run-scope.js';
import { Scope } from './scope.js';

const ERROR_MAX_CHARS = 2000;

/** How an attempt ended, and the error behind that, if any. */
export type Result = { ending: Ending; cause?: unknown };

/**
 * Makes one attempt at a run, which has used up `spent` before. It never rejects.
 * With `doom` the agent is not run: that error passes through the steps instead.
 */
export async function execute(agent: Agent, attempt: Attempt, spent: number, doom?: Error): Promise<Result> {
  const { claim, runtime, waitingFor } = attempt;
  const { clock, maxAttempts } = runtime;
  const attempts = spent + 1;
  const delayAfter = (error: unknown) => (attempts < maxAttempts ? retryDelayMs(error, attempts) : undefined);
  const memory = claim.request.conversation && new StoredMemory(attempt, claim.request.conversation);
  const ctx: AttemptContext = new AttemptContext(attempt, {
    attempt: attempts,
    memory,
    runAgent: () => (doom ? Promise.reject(doom) : runAgent(agent, { attempt, ctx })),
    willRetry: (error) => delayAfter(error) !== undefined,
  });
  const pass = new ExecutionPass(ctx, (step, started) =>
    actionsOf(new Scope(attempt, attempt.steps, `${claim.id}:step:${JSON.stringify(step)}`, started)),
  );

  try {
    await attempt.run(
      () => pass.run(runtime.steps),
      (reason) => pass.cut(reason),
    );
  } catch (cause) {
    if (waitingFor.length === 0) return { ending: afterError(cause, clock.now(), attempts, delayAfter(cause)), cause };
  }
  const now = clock.now();
  if (waitingFor.length === 0) {
    const skipped = ctx.skipped === undefined ? {} : { skipped: String(ctx.skipped) };
    return { ending: { status: 'done', now, attempts, turn: memory?.turn, ...skipped } };
  }
  const dueAt = Math.min(...waitingFor.map(({ expiresAt }) => expiresAt));
  return { ending: { status: 'waiting', now, attempts: spent, dueAt, approvalIds: waitingFor.map(({ id }) => id) } };
}

export function afterError(cause: unknown, now: number, attempts: number, delayMs?: number): Ending {
  const { name, message } = typeof cause === 'string' ? new Error(cause) : toError(cause);
  const ended = { now, attempts, error: `${name}: ${message}`.slice(0, ERROR_MAX_CHARS) };
  return delayMs === undefined ? { ...ended, status: 'failed' } : { ...ended, status: 'queued', dueAt: now + delayMs };
}

async function runAgent(agent: Agent, call: AgentCall): Promise<void> {
  call.attempt.agent.over.throwIfAborted();
  if (!('run' in agent)) return runModel(agent, call);
  const said: string[] = [];
  try {
    await runInScope(call, call.ctx.runId, (context) => agent.run({ input: context.input, context }), said);
  } finally {
    call.ctx.answer.push(...said.map((content) => ({ role: 'assistant' as const, content })));
  }
}
