import { toError, withoutCredentials } from '../../../core/errors.js';
import { Interruption } from '../../../core/failure.js';
import { repairMessages } from '../../../core/transcript.js';
import { ExecutionPass } from '../../../pipeline/execution-rules.js';
import type { Slot } from '../../../pipeline/stack.js';
import { runModel } from '../../model/model-loop.js';
import { runStream } from '../../model/stream-agent.js';
import type { ApprovalRecord } from '../../stores/approvals.js';
import { asCancelled, type Ending } from '../../stores/endings.js';
import { type Agent, hasStream } from '../agent.js';
import { answerByMessage, findQuestion, hasAnswered, noteAnswered } from '../approvals/answers.js';
import { endPauses } from '../chats/pauses.js';
import { saySteps, staffTurn, triggerTurn } from '../chats/say.js';
import { DamagedError, isSoundRequest } from '../damage.js';
import type { CrashGuard } from '../queue/crash-guard.js';
import { clearTemporary } from '../replies/temporary.js';
import { actionsOf, clearTyping } from './actions.js';
import { type AgentCall, runFunction } from './agent-code.js';
import { type Attempt, RunTimeoutError } from './attempt.js';
import { type AttemptContext, attemptContext } from './context.js';
import { positions } from './positions.js';
import { admitReminder } from './reminder.js';
import { type Frame, Scope } from './scope.js';

const ERROR_MAX_CHARS = 2000;
const LONG_WAIT_MS = 60_000;
const LAST_DATE = 8.64e15;

/** What happened in an attempt. It has a `ctx` if the steps ran, and a failure has a `dueAt` if it is to be retried. */
type Outcome = { ctx?: AttemptContext; failure?: Failure; givenBack?: true };
type Failure = { cause: unknown } | { cause: unknown; dueAt: number; inOutage: boolean };

/** Makes one attempt at a run, and says how it ended. It never rejects. */
export async function execute(agent: Agent, attempt: Attempt, guard: CrashGuard): Promise<Ending> {
  const { request, paused, pauseIsDue } = attempt.claim;
  try {
    // What a process that died has left.
    if (attempt.messages.temporary.length > 0) await clearTemporary(attempt);
    attempt.throwIfSilenced();
    if (!isSoundRequest(request)) throw new DamagedError('request');
    if (paused) await attempt.runtime.retries.forgetOutage(attempt);
    // It comes back with the note that staff have handed back.
    if (pauseIsDue) await endPauses(attempt.runtime);
    if (pauseIsDue || (paused && request.triggered)) return endingOf(attempt, { givenBack: true });
    const ending = endingOf(attempt, await guard.run(attempt, (forcedError) => runSteps(agent, attempt, forcedError)));
    if (!agent.conversation || (request.conversation && !request.say)) return ending;
    return { ...ending, pendingTurn: request.say ? staffTurn(attempt, request.say) : triggerTurn(attempt) };
  } catch (cause) {
    return endingOf(attempt, cause instanceof Interruption ? { givenBack: true } : { failure: { cause } });
  } finally {
    const { journal, messages, halfReply, interruptedBy } = attempt;
    if (!interruptedBy) messages.halfReply = halfReply;
    if (attempt.temporary) await clearTemporary(attempt);
    // Another attempt may begin at once, and must know what this one has done.
    await messages.flushed;
    await journal.flushed();
    if (attempt.typing) await clearTyping(attempt);
  }
}

/** The one place that decides what becomes of a run. */
function endingOf(attempt: Attempt, { ctx, failure, givenBack }: Outcome): Ending {
  const { claim, number, waitingFor } = attempt;
  const now = attempt.runtime.clock.now();
  const timeline = attempt.timeline.toJson();
  const rewrite = ctx?.memory?.rewrite;
  // An answer is remembered by the run that asked.
  const turn = hasAnswered(attempt) ? undefined : ctx?.memory?.turn;
  if (!attempt.halted && !givenBack && !failure) {
    const skipped = ctx?.skipped === undefined ? undefined : String(ctx.skipped);
    const pausedIn = claim.paused && skipped === 'paused' ? claim.request.address : undefined;
    return { status: 'done', now, attempts: number, timeline, turn, rewrite, skipped, pausedIn };
  }

  const counted = { now, attempts: number, timeline };
  const uncounted = { ...counted, attempts: ctx ? number - 1 : claim.attempts };
  const isBlank = !attempt.messages.hasReplied && repairMessages(ctx?.answer ?? []).length === 0;
  // A pass that skips the run must not take the place of what an earlier attempt has done.
  const turnSoFar = turn && !claim.paused ? { ...turn, isBlank } : undefined;
  if (attempt.halted === 'cancelled') return asCancelled(ctx ? { ...counted, turnSoFar } : uncounted);
  if (attempt.halted === 'paused' || (claim.paused && claim.request.triggered)) {
    const silenced = { ...uncounted, dueAt: now, turnSoFar: isBlank ? undefined : turnSoFar };
    // A message comes straight back, to pass the steps as skipped.
    return claim.request.triggered
      ? { ...silenced, status: 'paused', pausedIn: claim.request.address }
      : { ...silenced, status: 'queued' };
  }
  if (givenBack) return { ...uncounted, status: 'queued', dueAt: now, interruptions: claim.interruptions };
  if (failure) {
    const { cause, ...retry } = failure;
    const failed = { ...counted, cause, error: describeError(cause) };
    return 'dueAt' in retry
      ? { ...failed, ...retry, status: 'queued', turnSoFar: isBlank ? undefined : turnSoFar }
      : { ...failed, turn, rewrite, status: 'failed' };
  }
  const dueAt = Math.min(...waitingFor.map(({ expiresAt }) => expiresAt));
  return { ...uncounted, status: 'waiting', dueAt, turnSoFar, approvalIds: waitingFor.map(({ id }) => id) };
}

/** With a `forcedError` the agent is not run: that error passes through the steps instead. */
async function runSteps(agent: Agent, attempt: Attempt, forcedError?: Error): Promise<Outcome> {
  const { claim, number } = attempt;
  attempt.timeline.note({ type: 'attempt', number, ...(claim.interruptions > 0 && { deaths: claim.interruptions }) });
  let keptHalf = false;
  /** Half an answer that stays in the chat is something that the agent has said. */
  function keepHalfReply(): void {
    if (!attempt.halfReply || keptHalf) return;
    keptHalf = true;
    ctx.answer.push({ role: 'assistant', content: attempt.halfReply.text });
  }
  const question = claim.mayAnswer && !claim.paused ? await findQuestion(attempt) : undefined;
  attempt.isAnswer = question !== undefined || hasAnswered(attempt);
  const ctx: AttemptContext = attemptContext(attempt, () =>
    runAgent(agent, { attempt, ctx }, question, forcedError).finally(keepHalfReply),
  );
  ctx.addTaint(...claim.request.taint);
  const pass = new ExecutionPass(ctx, (step, unawaited) =>
    actionsOf(new Scope(attempt, attempt.stepEffects, unawaited, frameOf(attempt, step))),
  );

  try {
    await attempt.run(
      async () => await pass.run(await stepsFor(attempt, ctx)),
      (reason) => {
        keepHalfReply();
        pass.throwInStep(reason);
      },
    );
    if (attempt.sendFailure) throw attempt.sendFailure.cause;
  } catch (cause) {
    if (!attempt.halted) return { ctx, failure: await recordFailure(attempt, cause) };
  }
  return { ctx };
}

function frameOf({ claim }: Attempt, step: string): Frame {
  const position = positions.step(claim.id, step);
  let sends = 0;
  const nextPosition = async () => positions.send(positions.inPause(position), ++sends);
  return claim.paused ? { position, nextPosition } : { position };
}

/** The steps that a run passes through. Before them, it may be marked as skipped. */
async function stepsFor(attempt: Attempt, ctx: AttemptContext): Promise<Slot<never>[]> {
  const { request, paused } = attempt.claim;
  if (request.say) return saySteps(attempt, request.say);
  if (request.input.scheduled && !(await admitReminder(attempt, ctx))) return [];
  if (hasAnswered(attempt)) ctx.skipped = noteAnswered(attempt);
  else if (paused) ctx.skipped = 'paused';
  return attempt.runtime.steps;
}

async function runAgent(agent: Agent, call: AgentCall, question?: ApprovalRecord, forcedError?: Error): Promise<void> {
  if (forcedError) throw forcedError;
  if (call.attempt.journal.damaged || call.attempt.messages.damaged) throw new DamagedError('journal');
  call.attempt.agentEffects.closed.throwIfAborted();
  const isFunction = !hasStream(agent) && 'run' in agent;
  // A step may call this twice, and the answer must not go to the agent then.
  if (hasAnswered(call.attempt) || (question && (await answerByMessage(call, question, !isFunction)))) {
    call.ctx.skipped = noteAnswered(call.attempt);
    return;
  }
  if (isFunction) return await runFunction(agent, call);
  // Another process may have paused the chat while a step was at work.
  await call.attempt.catchUp();
  call.attempt.agentEffects.closed.throwIfAborted();
  call.ctx.usage ??= { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  await (hasStream(agent) ? runStream(agent, call) : runModel(agent, call));
  call.ctx.skipped ??= call.attempt.ended.read();
}

/** Has the retry policy judge an error, and records its verdict. */
async function recordFailure(attempt: Attempt, cause: unknown): Promise<Failure> {
  const { retries, clock } = attempt.runtime;
  const verdict = retries.judge(attempt, cause);
  const { delayMs, askedMs = 0, outageMs } = verdict;
  const dueAt = delayMs === undefined ? undefined : clock.now() + delayMs;
  attempt.timeline.note({
    type: 'error',
    error: describeError(cause),
    ...(dueAt !== undefined && { retryAt: new Date(Math.min(dueAt, LAST_DATE)).toISOString() }),
    ...(outageMs !== undefined && { outage: true }),
  });
  await retries.record(attempt, verdict);
  if (dueAt === undefined) return { cause };

  // The owner hears of a retry only if it holds up a chat for long.
  if (askedMs > LONG_WAIT_MS) attempt.report(`was told to wait ${askedMs} ms, and its chat waits with it`, cause);
  const timeoutReported = attempt.journal.entry('timed-out');
  if (cause instanceof RunTimeoutError && !timeoutReported.read()) {
    attempt.report('took longer than runTimeoutMs, and will be tried again', cause);
    await timeoutReported.write(true);
  }
  return { cause, dueAt, inOutage: verdict.tries.outage !== undefined };
}

function describeError(cause: unknown): string {
  const { name, message } = typeof cause === 'string' ? new Error(cause) : toError(cause);
  return `${name}: ${withoutCredentials(message)}`.slice(0, ERROR_MAX_CHARS);
}
