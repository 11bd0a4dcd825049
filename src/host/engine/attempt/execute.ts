import { toError } from '../../../core/errors.js';
import { Interruption } from '../../../core/failure.js';
import type { Json } from '../../../core/messages.js';
import { mend } from '../../../core/transcript.js';
import { ExecutionPass } from '../../../pipeline/compose-execution.js';
import { runModel } from '../../model/model-loop.js';
import { asCancelled, TURN_SO_FAR } from '../../stores/cancelling.js';
import type { Ending } from '../../stores/store.js';
import type { Agent } from '../agent.js';
import { accept, judge, type Verdict } from '../queue/retry-policy.js';
import { actionsOf } from './actions.js';
import { type AgentCall, runInScope } from './agent-code.js';
import { type Attempt, RunTimeoutError } from './attempt.js';
import { AttemptContext } from './context.js';
import { StoredMemory } from './memory.js';
import { Scope } from './scope.js';

const ERROR_MAX_CHARS = 2000;
const LONG_WAIT_MS = 60_000;
const LAST_DATE = 8.64e15;
const TIMED_OUT = 'timed-out';

/** How an attempt ended, and the error behind that, if any. */
export type Result = { ending: Ending; cause?: unknown };

/**
 * Makes one attempt at a run, which has had `spent` before. It rejects only if the store is away.
 * With `doom` the agent is not run: that error passes through the steps instead.
 */
export async function execute(agent: Agent, attempt: Attempt, spent: number, doom?: Error): Promise<Result> {
  const { claim, runtime, waitingFor } = attempt;
  const { clock } = runtime;
  const attempts = spent + 1;
  attempt.number = attempts;
  attempt.note({ type: 'attempt', number: attempts, ...(claim.interruptions > 0 && { deaths: claim.interruptions }) });
  const memory = claim.request.conversation && new StoredMemory(attempt, claim.request.conversation);
  const ctx: AttemptContext = new AttemptContext(attempt, {
    memory,
    runAgent: () => (doom ? Promise.reject(doom) : runAgent(agent, { attempt, ctx })),
  });
  const pass = new ExecutionPass(ctx, (step, started) =>
    actionsOf(new Scope(attempt, attempt.steps, `${claim.id}:step:${JSON.stringify(step)}`, started)),
  );

  const turnSoFar = () => (mend(ctx.answer).length > 0 ? memory?.turn : undefined);
  /** For a cancellation that comes before the next attempt. */
  const keepTurn = async () => {
    const turn = turnSoFar();
    if (turn) await attempt.record(TURN_SO_FAR, turn as unknown as Json);
  };

  try {
    await attempt.run(
      () => pass.run(runtime.steps),
      (reason) => pass.cut(reason),
    );
  } catch (cause) {
    if (!attempt.halted) {
      const verdict = judge(attempt, cause);
      const ending = afterError(cause, clock.now(), attempts, verdict.delayMs);
      const retry = 'dueAt' in ending && { retryAt: new Date(Math.min(ending.dueAt, LAST_DATE)).toISOString() };
      attempt.note({
        type: 'error',
        error: ending.error ?? '',
        ...retry,
        ...(verdict.outageMs !== undefined && { outage: true }),
      });
      await accept(attempt, verdict);
      await warnOwner(attempt, verdict, cause);
      if (ending.status === 'queued' && !(cause instanceof Interruption)) await keepTurn();
      return { ending: ending.status === 'failed' ? { ...ending, turn: memory?.turn } : ending, cause };
    }
  }
  const now = clock.now();
  if (attempt.halted === 'cancelled') return { ending: asCancelled({ now, attempts, turn: turnSoFar() }) };
  if (waitingFor.length === 0) {
    const skipped = ctx.skipped === undefined ? {} : { skipped: String(ctx.skipped) };
    return { ending: { status: 'done', now, attempts, turn: memory?.turn, ...skipped } };
  }
  await keepTurn();
  const dueAt = Math.min(...waitingFor.map(({ expiresAt }) => expiresAt));
  return { ending: { status: 'waiting', now, attempts: spent, dueAt, approvalIds: waitingFor.map(({ id }) => id) } };
}

export function afterError(cause: unknown, now: number, attempts: number, delayMs?: number): Ending {
  const { name, message } = typeof cause === 'string' ? new Error(cause) : toError(cause);
  const ended = { now, attempts, error: `${name}: ${message}`.slice(0, ERROR_MAX_CHARS) };
  return delayMs === undefined ? { ...ended, status: 'failed' } : { ...ended, status: 'queued', dueAt: now + delayMs };
}

/** A retry is nobody's business, unless it holds up a chat for long. */
async function warnOwner(attempt: Attempt, { delayMs, askedMs = 0 }: Verdict, cause: unknown): Promise<void> {
  if (delayMs === undefined) return;
  if (askedMs > LONG_WAIT_MS) attempt.report(`was told to wait ${askedMs} ms, and its chat waits with it`, cause);
  if (cause instanceof RunTimeoutError && !attempt.recall(TIMED_OUT)) {
    attempt.report('took longer than runTimeoutMs, and will be tried again', cause);
    await attempt.record(TIMED_OUT, true);
  }
}

async function runAgent(agent: Agent, call: AgentCall): Promise<void> {
  call.attempt.agent.over.throwIfAborted();
  if (!('run' in agent)) return runModel(agent, call);
  const { ctx } = call;
  const places = new Map<string, number>();
  const onSaid = (key: string, content: string) => {
    const place = places.get(key) ?? ctx.answer.length;
    places.set(key, place);
    ctx.answer[place] = { role: 'assistant', content };
  };
  await runInScope(call, ctx.runId, (context) => agent.run({ input: context.input, context }), onSaid);
}
