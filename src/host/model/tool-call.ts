import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import type { Outbox } from '../engine/replies/outbox.js';
import { asApproved } from './tool-json.js';
import { endsAttempt, type ToolRecord } from './tool-record.js';
import { type AnyTool, type CallOptions, isGuarded } from './tools.js';

type Call = { record: ToolRecord; tool: AnyTool; input: unknown; options: CallOptions };

/**
 * The one way to call a tool: guard it, record its start, call it, and record its end.
 * It resolves to what the tool returned, and throws only what ends the attempt.
 */
export async function callTool(agentCall: AgentCall, outbox: Outbox, call: Call): Promise<unknown> {
  const { record } = call;
  let { input } = call;
  if (agentCall.attempt.isSilenced) await agentCall.attempt.refuseWork();
  agentCall.attempt.agentEffects.closed.throwIfAborted();
  // Once asked, the answer stands, whatever a replay makes of the need to ask.
  if (record.asked.read() || (await needsApproval(agentCall, call))) {
    if (!record.asked.read()) await record.asked.write(true);
    const answer = await record.requestApproval();
    if ('error' in answer) return record.end(answer);
    input = asApproved(input, answer.input);
  }

  await record.begin();
  if (agentCall.attempt.isSilenced) await record.retract().then(() => agentCall.attempt.refuseWork());
  return execute(agentCall, outbox, { ...call, input }).finally(() => record.mark.end());
}

async function execute(agentCall: AgentCall, outbox: Outbox, { record, tool, input, options }: Call): Promise<unknown> {
  const { mark } = record;
  let output: unknown;
  try {
    const frame = { position: mark.position, outbox, workUnderWay: () => [mark] };
    output = await runAgentCode(agentCall, frame, (context) =>
      lastOf(tool.execute?.(input, { abortSignal: context.signal, ...options, context: options.context ?? context })),
    );
  } catch (cause) {
    mark.throwIfWaiting();
    if (endsAttempt(agentCall, cause)) throw cause;
    return record.threw(cause);
  }
  mark.throwIfWaiting();
  await record.returned(output, input);
  return output;
}

export async function needsApproval({ attempt }: AgentCall, { tool, input, options }: Omit<Call, 'record'>) {
  if (isGuarded(tool) && attempt.taint.length > 0) return true;
  const { needsApproval } = tool;
  return Boolean(typeof needsApproval === 'function' ? await needsApproval(input, options) : needsApproval);
}

/** A tool of the AI SDK may yield its progress. The last value is its result. */
async function lastOf(result: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(result))) return result;
  let last: unknown;
  for await (const value of result as AsyncIterable<unknown>) last = value;
  return last;
}
