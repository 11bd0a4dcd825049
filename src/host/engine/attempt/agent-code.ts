import type { RunContext } from '../../../core/run.js';
import { UnawaitedCalls } from '../../../pipeline/unawaited-calls.js';
import type { FunctionAgent } from '../agent.js';
import { Outbox } from '../replies/outbox.js';
import { actionsOf } from './actions.js';
import type { Attempt } from './attempt.js';
import type { AttemptContext } from './context.js';
import { positions } from './positions.js';
import { type Frame, type OnSaid, Scope } from './scope.js';

/** An attempt, and the context as its steps have left it. */
export interface AgentCall {
  attempt: Attempt;
  ctx: AttemptContext;
}

/** Runs an agent's function. What it sends to the source chat becomes its answer. Once it has returned, it only delivers. */
export async function runFunction(agent: FunctionAgent, call: AgentCall): Promise<void> {
  const { attempt, ctx } = call;
  const position = positions.agent(ctx.runId);
  const outbox = new Outbox(attempt, attempt.agentEffects, position);
  const returned = attempt.journal.entry('returned');
  const said = new Map(returned.read()?.said);
  const indexes = new Map<string, number>();
  const remember: OnSaid = (position, content) => {
    const index = indexes.get(position) ?? ctx.answer.length;
    indexes.set(position, index);
    ctx.answer[index] = attempt.journal.entry('answer', position).read()?.prompt ?? { role: 'assistant', content };
  };
  const onSaid: OnSaid = (position, content) => {
    said.set(position, content);
    if (!outbox.isOwing) remember(position, content);
  };

  try {
    if (outbox.isOwing) await outbox.deliver();
    if (returned.read()) return;
    const frame = { position, onSaid, outbox, throwsIfFinal: true };
    checkResult(call, await runAgentCode(call, frame, (context) => agent.run({ input: ctx.input, context })));
    if (!outbox.isOwing || attempt.agentEffects.closed.aborted || attempt.noticeFailure) return;
    await returned.write({ said: [...said] });
    await outbox.deliver();
  } finally {
    for (const [position, content] of said) if (attempt.messages.isInChat(position)) remember(position, content);
  }
}

function checkResult(call: AgentCall, result: unknown): void {
  if ('textStream' in Object(result) && !call.attempt.agentEffects.triedToSend) {
    call.attempt.report(
      'returned a stream from its function, which sends nothing. Give the agent as { stream }, or call context.reply(result.textStream)',
    );
  }
}

/** Gives a function, a tool or the instructions a context. A send that the code did not await still fails it. */
export async function runAgentCode<T>(
  { attempt, ctx }: AgentCall,
  frame: Frame,
  code: (context: RunContext) => T,
): Promise<Awaited<T>> {
  const unawaited = new UnawaitedCalls();
  const scope = new Scope(attempt, attempt.agentEffects, unawaited, frame);
  const { runId, agent, input, invoker, meta, state, history, readFile } = ctx;
  const facts = {
    runId,
    agent,
    input,
    invoker,
    meta,
    state,
    history,
    readFile,
    get taint() {
      return ctx.taint;
    },
    // Most code never asks for it, and it is slow to make.
    get signal() {
      return ctx.signal;
    },
  };
  try {
    return await unawaited.take(code(Object.assign(facts, actionsOf(scope))));
  } finally {
    if (unawaited.remain) await unawaited.settle();
    scope.throwIfFailed();
  }
}
