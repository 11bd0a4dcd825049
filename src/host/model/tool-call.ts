import { passCall, type ToolCall } from '../../pipeline/around-tool.js';
import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import type { Outbox } from '../engine/replies/outbox.js';
import { asApproved } from './tool-json.js';
import { endsAttempt, type ToolRecord } from './tool-record.js';
import { type AnyTool, type CallOptions, isGuarded } from './tools.js';

type Call = { record: ToolRecord; tool: AnyTool; input: unknown; options: CallOptions };

/**
 * The one way to call a tool: pass it through the steps' middleware, guard it, record its start, call it, and record its end.
 * It resolves to what the tool returned, and throws only what ends the attempt.
 */
export async function callTool(agentCall: AgentCall, outbox: Outbox, call: Call): Promise<unknown> {
  const { attempt } = agentCall;
  const { record, tool } = call;
  if (attempt.isSilenced) await attempt.refuseWork();
  attempt.agentEffects.closed.throwIfAborted();
  // Once asked, the answer stands, whatever a replay makes of the need to ask.
  const [approved, resumed] = [record.asked.read() === true, record.waited.read()];
  await record.catchUp();
  if (record.isOvertaken && !approved && !resumed) return record.skip();
  const allowed = approved ? await approve(call) : call;
  if (!allowed) return undefined;

  let output: unknown;
  const { title } = tool;
  const passing: ToolCall = {
    name: record.name,
    input: allowed.input,
    approved,
    ...(title && { title }),
    ...(resumed && { resumed }),
  };
  await passCall(attempt.aroundTool, passing, async () => {
    if (attempt.ended.read()) return;
    const checked = !approved && (await needsApproval(agentCall, call)) ? await approve(call) : allowed;
    if (checked) output = await execute(agentCall, outbox, checked).finally(() => record.mark.end());
    passing.outcome = record.outcome && 'error' in record.outcome ? 'failed' : 'done';
  });
  if (!record.outcome) await record.skip();
  return output;
}

/** Resolves to the call as the owner has approved it. Otherwise it records their answer as its outcome. */
async function approve(call: Call): Promise<Call | void> {
  const { record } = call;
  if (!record.asked.read()) await record.asked.write(true);
  const answer = await record.requestApproval();
  return 'error' in answer ? record.end(answer) : { ...call, input: asApproved(call.input, answer.input) };
}

async function execute(agentCall: AgentCall, outbox: Outbox, { record, tool, input, options }: Call): Promise<unknown> {
  const { attempt } = agentCall;
  const { mark } = record;
  await record.begin();
  if (attempt.isSilenced) await record.retract().then(() => attempt.refuseWork());
  let result: { output: unknown } | { cause: unknown };
  try {
    const frame = { position: mark.position, outbox, workUnderWay: () => [mark] };
    const output = await runAgentCode(agentCall, frame, (context) =>
      lastOf(tool.execute?.(input, { abortSignal: context.signal, ...options, context: options.context ?? context })),
    );
    result = { output };
  } catch (cause) {
    result = { cause };
  }
  if (mark.isWaiting) await record.waited.write(true);
  mark.throwIfWaiting();
  if ('cause' in result && endsAttempt(agentCall, result.cause)) throw result.cause;
  await record.keepBrought();
  if ('cause' in result) return record.threw(result.cause);
  await record.returned(result.output, input);
  return result.output;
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
