import type { RunContext } from '../../../core/run.js';
import type { SharedExecutionContext } from '../../../pipeline/compose-execution.js';
import { LooseEnds } from '../../../pipeline/loose-ends.js';
import { actionsOf } from './actions.js';
import type { Attempt } from './attempt.js';
import { type OnSaid, Scope } from './scope.js';

/** An attempt, and what its steps have made of it. */
export interface AgentCall {
  attempt: Attempt;
  ctx: SharedExecutionContext;
}

/**
 * Runs agent code with a context whose sends are keyed under `prefix`, and tells `onSaid` what reaches its chat.
 * A send that the code did not await is waited for, and its failure is the code's.
 */
export async function runInScope<T>(
  { attempt, ctx }: AgentCall,
  prefix: string,
  code: (context: RunContext) => T,
  onSaid?: OnSaid,
): Promise<Awaited<T>> {
  const started = new LooseEnds();
  const scope = new Scope(attempt, attempt.agent, prefix, started, onSaid);
  const { runId, agent, input, invoker, meta, state, taint, history, readFile } = ctx;
  try {
    return await code({
      runId,
      agent,
      input,
      invoker,
      meta,
      state,
      taint,
      history,
      readFile,
      get signal() {
        return attempt.agent.over.signal;
      },
      ...actionsOf(scope),
    });
  } finally {
    if (started.remain) await started.settle();
  }
}
