import { ChatError, toError } from '../../core/errors.js';
import { Interruption } from '../../core/failure.js';
import type { Json } from '../../core/messages.js';
import type { ConversationMessage } from '../../core/run.js';
import { NotApprovedError, requestApproval } from '../engine/approvals/request.js';
import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import { positions, type ToolOutcome } from '../engine/attempt/journal.js';
import { clip } from '../engine/attempt/timeline.js';
import { asApproved, toJson } from './tool-json.js';
import { type AnyTool, isGuarded } from './tools.js';

export interface ToolCall {
  /** Which tool call it is in this run, from 1. */
  number: number;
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
  attempt.agentEffects.closed.throwIfAborted();
  const entry = attempt.journal.toolOutcome(call.number, call.name);
  let outcome = entry.read();
  if (!outcome) {
    outcome = await execute(agentCall, call);
    await entry.write(outcome);
  }
  const asText = (value: unknown) => clip(JSON.stringify(toJson(value)));
  const result =
    'error' in outcome
      ? { error: clip(outcome.error) }
      : { output: asText('output' in outcome ? outcome.output : outcome.forModel) };
  attempt.timeline.noteOnce({ type: 'tool', name: call.name, input: asText(call.input), ...result }, entry.key);
  if ('forModel' in outcome) return outcome.forModel;
  if ('error' in outcome) return { type: 'error-text', value: outcome.error };
  return { type: typeof outcome.output === 'string' ? 'text' : 'json', value: outcome.output };
}

/** Returns what the model is to be told, and throws what ends the attempt. */
async function execute(agentCall: AgentCall, call: ToolCall): Promise<ToolOutcome> {
  const { attempt, ctx } = agentCall;
  const { number, name, tool, toolCallId, messages } = call;
  let { input } = call;
  const effects = attempt.agentEffects;
  const position = positions.tool(ctx.runId, number, name);

  if (await mustAsk(agentCall, call)) {
    const body = `Agent "${ctx.agent}" wants to use the tool "${name}".`;
    const question = { title: 'Approval needed', body, tool: name, arguments: toJson(input) };
    try {
      input = asApproved(input, await effects.start(() => requestApproval({ attempt, effects }, position, question)));
    } catch (error) {
      if (error instanceof NotApprovedError) return { error: error.message };
      throw error;
    }
    effects.closed.throwIfAborted();
  }

  let output: unknown;
  try {
    output = await runAgentCode(agentCall, position, (context) =>
      lastOf(tool.execute?.(input, { context, toolCallId, messages, abortSignal: context.signal })),
    );
    // The tool may have caught the throw that told it to wait.
    if (attempt.halted) effects.closed.throwIfAborted();
  } catch (cause) {
    // A failed send is the engine's to retry, not the model's to work around.
    if (effects.closed.aborted || cause instanceof ChatError || cause instanceof Interruption) throw cause;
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

async function mustAsk({ attempt }: AgentCall, call: ToolCall): Promise<boolean> {
  const { number, name, tool, input, toolCallId, messages } = call;
  // Once asked, the answer stands, whatever a replay makes of the need to ask.
  const asked = attempt.journal.toolNeedsApproval(number, name);
  if (asked.read()) return true;
  const { needsApproval } = tool;
  const must =
    (isGuarded(tool) && attempt.taint.length > 0) ||
    (typeof needsApproval === 'function' ? await needsApproval(input, { toolCallId, messages }) : needsApproval);
  if (must) await asked.write(true);
  return Boolean(must);
}

/** A tool of the AI SDK may yield its progress. The last value is its result. */
async function lastOf(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (const value of result as AsyncIterable<unknown>) last = value;
  return last;
}
