import { LooseEnds } from '../../pipeline/loose-ends.js';
import type { RunContext } from './agent.js';
import { findChannel } from './ask.js';
import type { Attempt } from './attempt.js';
import type { ConversationMessage } from './conversation.js';
import { runChannel, type Scope } from './run-channel.js';

/** What an attempt knows of its conversation. */
export interface Memory {
  history: ConversationMessage[];
  /** The run's own taint, and that of the turns it sees. */
  taint: string[];
}

/**
 * Runs agent code with a context whose sends are keyed `<prefix>:1`, `<prefix>:2` and so on.
 * A send that the code did not await is waited for, and its failure is the code's.
 */
export async function runInScope(
  attempt: Attempt,
  memory: Memory,
  prefix: string,
  code: (context: RunContext) => unknown,
): Promise<{ result: unknown; replies: string[] }> {
  const { id: runId, request } = attempt.claim;
  const started = new LooseEnds();
  const replies: string[] = [];
  let sends = 0;

  const scope: Scope = {
    attempt,
    tainted: memory.taint.length > 0,
    start: (work) => started.watch(attempt.effect(() => work(`${prefix}:${++sends}`))),
    onReply: (text) => replies.push(text),
  };
  try {
    const result = await code({
      runId,
      agent: request.agent,
      input: request.input,
      invoker: request.invoker,
      taint: [...memory.taint],
      history: memory.history,
      get signal() {
        return attempt.over.signal;
      },
      channels: { findOneOrFail: (name) => runChannel(scope, findChannel(attempt, name)) },
    });
    return { result, replies };
  } finally {
    await started.settle();
  }
}
