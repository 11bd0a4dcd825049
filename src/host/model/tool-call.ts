import { ChatError, toError } from '../../core/errors.js';
import type { Json } from '../../core/messages.js';
import type { Tool } from '../engine/agent.js';
import { askLeave, checkUnchanged, NotApprovedError } from '../engine/ask.js';
import type { Attempt } from '../engine/attempt.js';
import { type Memory, runInScope } from '../engine/run-scope.js';

type ToolOutcome = { output: Json } | { error: string };

export interface ToolCall {
  /** The same on every replay. */
  key: string;
  name: string;
  tool: Tool;
  input: unknown;
}

const toJson = (value: unknown) => JSON.parse(JSON.stringify(value) ?? 'null') as Json;

/** Calls a tool once per run, however often the run is replayed. What it throws is for the model to read. */
export async function callTool(attempt: Attempt, memory: Memory, call: ToolCall): Promise<Json> {
  attempt.over.throwIfAborted();
  let outcome = attempt.recall(call.key) as ToolOutcome | undefined;
  if (!outcome) {
    try {
      outcome = await execute(attempt, memory, call);
      await attempt.record(call.key, outcome);
    } catch (error) {
      // The AI SDK would hand it to the model and go on.
      if (!attempt.over.aborted) attempt.fail(error);
      throw error;
    }
  }
  if ('error' in outcome) throw new Error(outcome.error);
  return outcome.output;
}

/** Returns what the model is to be told, and throws what ends the attempt. */
async function execute(attempt: Attempt, memory: Memory, { key, name, tool, input }: ToolCall): Promise<ToolOutcome> {
  const { id, request } = attempt.claim;
  const prefix = `${id}:${key}`;

  if (tool.trust?.guardWhenTainted && memory.taint.length > 0) {
    const body = `Agent "${request.agent}" wants to use the tool "${name}".`;
    const question = { title: 'Approval needed', body, tool: name, arguments: toJson(input) };
    try {
      checkUnchanged(await attempt.effect(() => askLeave(attempt, prefix, question)), question.arguments);
    } catch (error) {
      if (error instanceof NotApprovedError) return { error: error.message };
      throw error;
    }
    attempt.over.throwIfAborted();
  }

  try {
    const { result } = await runInScope(attempt, memory, prefix, (context) =>
      tool.execute(input as never, { context }),
    );
    // The tool may have caught the throw that told it to wait.
    if (attempt.waitingFor.length > 0) attempt.over.throwIfAborted();
    return { output: toJson(result) };
  } catch (cause) {
    // A failed send is the engine's to retry, not the model's to work around.
    if (attempt.over.aborted || cause instanceof ChatError) throw cause;
    if (!(cause instanceof NotApprovedError)) {
      attempt.runtime.report(
        new Error(`Agent "${request.agent}": tool "${name}" threw, and the model was told.`, { cause }),
      );
    }
    return { error: typeof cause === 'string' ? cause : toError(cause).message };
  }
}
