import { ChatError, toError } from '../../core/errors.js';
import { Interruption } from '../../core/failure.js';
import type { Json } from '../../core/messages.js';
import type { ConversationMessage } from '../../core/run.js';
import { askLeave, NotApprovedError } from '../engine/approvals/request.js';
import { type AgentCall, runInScope } from '../engine/attempt/agent-code.js';
import { clip } from '../engine/attempt/timeline.js';
import { asApproved, toJson } from './tool-json.js';
import { type AnyTool, isGuarded } from './tools.js';

/** `forModel` is what a tool's `toModelOutput` made of its result. */
type ToolOutcome = { output: Json } | { forModel: Json } | { error: string };

export interface ToolCall {
  /** The same on every replay. */
  key: string;
  name: string;
  tool: AnyTool;
  input: unknown;
  toolCallId: string;
  /** What the model had seen when it made the call. */
  messages: ConversationMessage[];
}

/** Calls a tool once per run, however often the run is replayed. Returns its result as the model is to get it. */
export async function callTool(agentCall: AgentCall, call: ToolCall): Promise<Json> {
  const { attempt } = agentCall;
  attempt.agent.over.throwIfAborted();
  let outcome = attempt.recall(call.key) as ToolOutcome | undefined;
  if (!outcome) {
    outcome = await execute(agentCall, call);
    await attempt.record(call.key, outcome);
  }
  const asText = (value: unknown) => clip(JSON.stringify(toJson(value)));
  const result =
    'error' in outcome
      ? { error: clip(outcome.error) }
      : { output: asText('output' in outcome ? outcome.output : outcome.forModel) };
  attempt.note({ type: 'tool', name: call.name, input: asText(call.input), ...result }, call.key);
  if ('forModel' in outcome) return outcome.forModel;
  if ('error' in outcome) return { type: 'error-text', value: outcome.error };
  return { type: typeof outcome.output === 'string' ? 'text' : 'json', value: outcome.output };
}

/** Returns what the model is to be told, and throws what ends the attempt. */
async function execute(agentCall: AgentCall, call: ToolCall): Promise<ToolOutcome> {
  const { attempt, ctx } = agentCall;
  const { key, name, tool, toolCallId, messages } = call;
  let { input } = call;
  const leash = attempt.agent;
  const prefix = `${ctx.runId}:${key}`;

  if (await mustAsk(agentCall, call)) {
    const body = `Agent "${ctx.agent}" wants to use the tool "${name}".`;
    const question = { title: 'Approval needed', body, tool: name, arguments: toJson(input) };
    try {
      input = asApproved(input, await leash.effect(() => askLeave({ attempt, leash }, prefix, question)));
    } catch (error) {
      if (error instanceof NotApprovedError) return { error: error.message };
      throw error;
    }
    leash.over.throwIfAborted();
  }

  let output: unknown;
  try {
    output = await runInScope(agentCall, prefix, (context) =>
      lastOf(tool.execute?.(input, { context, toolCallId, messages, abortSignal: context.signal })),
    );
    // The tool may have caught the throw that told it to wait.
    if (attempt.halted) leash.over.throwIfAborted();
  } catch (cause) {
    // A failed send is the engine's to retry, not the model's to work around.
    if (leash.over.aborted || cause instanceof ChatError || cause instanceof Interruption) throw cause;
    if (!(cause instanceof NotApprovedError)) {
      ctx.report(new Error(`Agent "${ctx.agent}": tool "${name}" threw, and the model was told.`, { cause }));
    }
    return { error: typeof cause === 'string' ? cause : toError(cause).message };
  }

  try {
    if (!tool.toModelOutput) return { output: toJson(output) };
    return { forModel: toJson(await tool.toModelOutput({ toolCallId, input, output })) };
  } catch (cause) {
    // Told that it failed, the model would do it again.
    attempt.report(`ran tool "${name}", but could not turn its result into JSON`, cause);
    return { output: 'The tool ran, but its result cannot be shown.' };
  }
}

async function mustAsk({ attempt }: AgentCall, { key, tool, input, toolCallId, messages }: ToolCall): Promise<boolean> {
  // Once asked, the answer stands, whatever a replay makes of the need to ask.
  const asked = `${key}:asked`;
  if (attempt.recall(asked)) return true;
  const { needsApproval } = tool;
  const must =
    (isGuarded(tool) && attempt.taint.length > 0) ||
    (typeof needsApproval === 'function' ? await needsApproval(input, { toolCallId, messages }) : needsApproval);
  if (must) await attempt.record(asked, true);
  return Boolean(must);
}

/** A tool of the AI SDK may yield its progress. The last value is its result. */
async function lastOf(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (const value of result as AsyncIterable<unknown>) last = value;
  return last;
}
