import { isDeepStrictEqual } from 'node:util';
import type { StreamCall } from '../engine/attempt/journal.js';
import { loadAiSdk } from './ai-sdk.js';
import type { Streaming, StreamReader } from './stream-reader.js';
import { callTool, needsApproval } from './tool-call.js';
import { asApproved, withDates } from './tool-json.js';
import { type AnyTool, type CallOptions, isWrappable } from './tools.js';

/** Ends a stream without failing the attempt: the agent is to stop, or to be asked anew with more than a call's result. */
export const BREAK_OFF = new Error('The stream was broken off.');

type Parsed = { success: boolean; value?: unknown };

/**
 * Copies of an agent's public tools, for one call of its `stream`, whose calls go through `callTool`, one at a time.
 * A call that waits, or is to run again, is `held`: a later stream gets it as approved, so that the AI SDK calls it anew
 * with all of its options. Whether the owner has approved is for `callTool` to find out.
 */
export async function wrapTools(run: Streaming, reader: StreamReader) {
  const { asSchema, jsonSchema } = await loadAiSdk();
  const { agent, call: agentCall, record, outbox } = run;
  /** The model's own arguments, by what a schema has made of them. */
  const unparsed = new Map<unknown, unknown>();
  const resumed = new Set(record.unanswered.filter(({ request }) => request));
  let [isHolding, isSaved] = [false, true];
  let queue: Promise<unknown> = Promise.resolve();

  async function hold(name: string, input: unknown, { toolCallId }: CallOptions): Promise<StreamCall> {
    const call = await reader.take(name, toolCallId);
    call.held = true;
    isSaved = false;
    call.request ??= { type: 'tool-approval-request', approvalId: `held-${call.number}`, toolCallId };
    call.request.inputSchemaInput ??= unparsed.get(input);
    return call;
  }

  function wrap(name: string, tool: AnyTool): AnyTool {
    const schema = asSchema(tool.inputSchema as never);
    const parse = async (value: unknown): Promise<Parsed> =>
      (await schema.validate?.(value)) ?? { success: true, value };

    /** The AI SDK refuses a resumed call that parses differently the second time, as one with a generated id does. */
    async function validate(value: unknown): Promise<Parsed> {
      const isIt = (call: StreamCall) => isDeepStrictEqual(call.request?.inputSchemaInput ?? call.input, value);
      const known = [...resumed].find((call) => call.name === name && isIt(call));
      const parsed = known ? { success: true, value: withDates(known) } : await parse(value);
      unparsed.set(parsed.value, value);
      return parsed;
    }

    async function make(call: StreamCall, given: unknown, options: CallOptions): Promise<unknown> {
      const input = resumed.delete(call)
        ? asApproved((await parse(call.request?.inputSchemaInput)).value, call.input)
        : given;
      const made = record.toolRecord(call);
      await reader.caughtUp();
      const saving = isSaved || record.save();
      isSaved = true;
      // The reader takes a call for the agent's own code, unless it can be sure that the agent uses these tools.
      await Promise.all([saving, made.retract()]);
      const output = await callTool(agentCall, outbox, { record: made, tool, input, options });
      record.update();
      await outbox.askOwner();
      // With the result, the AI SDK would call the model again.
      if (agentCall.attempt.isSilenced) await agentCall.attempt.refuseWork();
      if (agentCall.attempt.ended.read() || made.following.length > 0) throw BREAK_OFF;
      return output;
    }

    return {
      ...tool,
      inputSchema: jsonSchema(() => schema.jsonSchema, { validate: validate as never }),
      // Only this lets the step end, and so be counted, before the run waits. The calls behind it wait too.
      async needsApproval(input, options) {
        if ([...resumed].some(({ toolCallId }) => toolCallId === options.toolCallId)) return true;
        isHolding ||= await needsApproval(agentCall, { tool, input, options });
        if (isHolding) await hold(name, input, options);
        return isHolding;
      },
      async execute(input, options) {
        const holding = hold(name, input, options);
        // After a failure it never settles, or else the AI SDK would tell the model and go on.
        const making = queue.then(async () => make(await holding, input, options));
        const output = await (queue = making.catch((cause: unknown) => new Promise(() => reader.fail(cause))));
        const { outcome } = record.toolRecord(await holding);
        if (outcome && 'error' in outcome) throw new Error(outcome.error);
        return output;
      },
    };
  }

  const tools = Object.entries(agent.tools as Record<string, AnyTool>);
  return Object.fromEntries(tools.map(([name, tool]) => [name, isWrappable(tool) ? wrap(name, tool) : tool]));
}
