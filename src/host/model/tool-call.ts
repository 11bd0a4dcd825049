import type { Json } from '../../core/messages.js';
import type { ConversationMessage } from '../../core/run.js';
import type { ModelAgent } from '../engine/agent.js';
import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import type { ToolOutcome } from '../engine/attempt/journal.js';
import { Outbox } from '../engine/replies/outbox.js';
import { asApproved } from './tool-json.js';
import { endsAttempt, type ToolCall, ToolRecord } from './tool-record.js';
import { type AnyTool, isGuarded } from './tools.js';

/** `messages` is what the model had seen when it made the call. */
type Call = ToolCall & { messages: ConversationMessage[] };

/** Calls a model's tool once per run, however often the run is replayed. `onOutput` gets what the model is told. */
export async function callTool(agent: ModelAgent, agentCall: AgentCall, call: Call, onOutput: (output: Json) => void) {
  const { attempt } = agentCall;
  attempt.agentEffects.closed.throwIfAborted();
  const record = new ToolRecord(agentCall, call);
  const outbox = new Outbox(attempt, attempt.agentEffects, record.position);
  if (record.outcome) record.noteOutcome();
  else {
    await outbox.deliver();
    await record.end(await execute(agent, agentCall, call, record, outbox));
  }
  // Before a send can fail the attempt, so that a run which fails for good remembers what its tool did.
  onOutput(record.output as Json);
  outbox.throwIfOwing();
  await outbox.deliver();
}

/** Returns what the model is to be told, and throws what ends the attempt. */
async function execute(
  agent: ModelAgent,
  agentCall: AgentCall,
  call: Call,
  record: ToolRecord,
  outbox: Outbox,
): Promise<ToolOutcome> {
  const { attempt } = agentCall;
  const { name, toolCallId, messages } = call;
  const tool = agent.tools?.[name] as AnyTool;
  const options = { toolCallId, messages, ...sdkContext(agent, name) };
  let { input } = call;

  if (await mustAsk(agentCall, call, tool, options)) {
    const answer = await record.requestApproval();
    if ('error' in answer) return answer;
    input = asApproved(input, answer.input);
  }

  await record.begin();
  if (attempt.agentEffects.closed.aborted) record.retract();
  try {
    attempt.agentEffects.closed.throwIfAborted();
    const output = await runAgentCode(agentCall, { position: record.position, outbox }, (context) =>
      lastOf(tool.execute?.(input, { context, abortSignal: context.signal, ...options })),
    );
    // The tool may have caught the throw that told it to wait.
    if (attempt.halted) attempt.agentEffects.closed.throwIfAborted();
    return await record.returned(output, tool, input);
  } catch (cause) {
    if (endsAttempt(agentCall, cause)) throw cause;
    return record.threw(cause);
  }
}

/** What the AI SDK would pass a tool: `experimental_context` in ai 6, and its entry of `toolsContext` in ai 7. */
function sdkContext({ modelOptions = {} }: ModelAgent, name: string): object {
  const { experimental_context, toolsContext } = modelOptions;
  const contexts = Object(toolsContext) as Record<string, unknown>;
  return {
    ...(experimental_context !== undefined && { experimental_context }),
    ...(Object.hasOwn(contexts, name) && { context: contexts[name] }),
  };
}

async function mustAsk({ attempt }: AgentCall, call: Call, tool: AnyTool, options: object): Promise<boolean> {
  // Once asked, the answer stands, whatever a replay makes of the need to ask.
  const asked = attempt.journal.entry('tool-asked', `${call.number}-${call.name}`);
  if (asked.read()) return true;
  const { needsApproval } = tool;
  const must =
    (isGuarded(tool) && attempt.taint.length > 0) ||
    (typeof needsApproval === 'function' ? await needsApproval(call.input, options) : needsApproval);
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
