import type { RunContext } from '../../../core/run.js';
import type { SharedExecutionContext } from '../../../pipeline/execution-rules.js';
import { UnawaitedCalls } from '../../../pipeline/unawaited-calls.js';
import type { FunctionAgent } from '../agent.js';
import { actionsOf } from './actions.js';
import type { Attempt } from './attempt.js';
import { positions } from './positions.js';
import { type Frame, type OnSaid, Scope } from './scope.js';

/** An attempt, and the context as its steps have left it. */
export interface AgentCall {
  attempt: Attempt;
  ctx: SharedExecutionContext;
}

/** Runs an agent's function. What it sends to the source chat becomes its answer. */
export async function runFunction(agent: FunctionAgent, call: AgentCall): Promise<void> {
  const { ctx } = call;
  const indexes = new Map<string, number>();
  const onSaid: OnSaid = (position, content) => {
    const index = indexes.get(position) ?? ctx.answer.length;
    indexes.set(position, index);
    ctx.answer[index] = { role: 'assistant', content };
  };
  const result = await runAgentCode(call, { position: positions.agent(ctx.runId), onSaid }, (context) =>
    agent.run({ input: ctx.input, context }),
  );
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
  const { runId, agent, input, invoker, meta, state, taint, history, readFile } = ctx;
  const facts = {
    runId,
    agent,
    input,
    invoker,
    meta,
    state,
    taint,
    history,
    readFile,
    // Most code never asks for it, and it is slow to make.
    get signal() {
      return ctx.signal;
    },
  };
  try {
    return await code(Object.assign(facts, actionsOf(scope)));
  } finally {
    if (unawaited.remain) await unawaited.settle();
    scope.throwIfOwing();
  }
}
