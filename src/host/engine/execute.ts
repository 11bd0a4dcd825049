import { toError } from '../../core/errors.js';
import { runModel } from '../model/model-loop.js';
import type { Ending } from '../stores/store.js';
import type { Agent } from './agent.js';
import type { Attempt } from './attempt.js';
import { type ConversationMessage, recentTurns, type Turn, userMessage } from './conversation.js';
import { conversationIdOf } from './identifiers.js';
import { retryDelayMs } from './retry-policy.js';
import { type Memory, runInScope } from './run-scope.js';
import { persistently } from './runtime.js';

const ERROR_MAX_CHARS = 2000;

/** How an attempt ended, and the error behind that, if any. */
export type Result = { ending: Ending; cause?: unknown };

/** Makes one attempt at a run, which has used up `spent` before. It never rejects. */
export async function execute(agent: Agent, attempt: Attempt, spent: number): Promise<Result> {
  const { clock, maxAttempts } = attempt.runtime;
  const { waitingFor } = attempt;
  const attempts = spent + 1;
  let result: Result;
  try {
    const turn = await attempt.run(() => takeTurn(agent, attempt));
    result = { ending: { status: 'done', now: clock.now(), attempts, turn } };
  } catch (cause) {
    const delayMs = attempts < maxAttempts ? retryDelayMs(cause, attempts) : undefined;
    const now = clock.now();
    const { name, message } = typeof cause === 'string' ? new Error(cause) : toError(cause);
    const ended = { now, attempts, error: `${name}: ${message}`.slice(0, ERROR_MAX_CHARS) };
    const ending: Ending =
      delayMs === undefined ? { ...ended, status: 'failed' } : { ...ended, status: 'queued', dueAt: now + delayMs };
    result = { ending, cause };
  }
  if (waitingFor.length === 0) return result;

  const dueAt = Math.min(...waitingFor.map(({ expiresAt }) => expiresAt));
  const approvalIds = waitingFor.map(({ id }) => id);
  return { ending: { status: 'waiting', now: clock.now(), attempts: spent, dueAt, approvalIds } };
}

async function takeTurn(agent: Agent, attempt: Attempt) {
  const { runtime, claim } = attempt;
  const { request } = claim;
  if (!request.conversation) {
    await respond(agent, attempt, { history: [], taint: request.taint });
    return undefined;
  }

  const conversation = conversationIdOf(agent.name, request.conversation);
  const stored = (await persistently(runtime, () => runtime.store.turns(conversation))) as Turn[];
  const turns = recentTurns(stored, runtime.maxMessages);
  const taint = [...new Set([...request.taint, ...turns.flatMap((turn) => turn.taint)])];
  const asked = userMessage(request);
  const answers = await respond(agent, attempt, { history: turns.flatMap((turn) => turn.messages), taint });
  return { conversation, data: { messages: [asked, ...answers], taint } satisfies Turn, keep: runtime.maxMessages };
}

async function respond(agent: Agent, attempt: Attempt, memory: Memory): Promise<ConversationMessage[]> {
  if (!('run' in agent)) return runModel(agent, attempt, memory);
  const run = await runInScope(attempt, memory, attempt.claim.id, (context) =>
    agent.run({ input: context.input, context }),
  );
  return run.replies.map((content) => ({ role: 'assistant', content }));
}
