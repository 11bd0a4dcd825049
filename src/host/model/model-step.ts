import type { LanguageModel, LanguageModelMiddleware, ModelMessage, ToolSet } from 'ai';
import type { ConversationMessage } from '../../core/run.js';
import { repairMessages } from '../../core/transcript.js';
import type { ModelAgent } from '../engine/agent.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import type { Entry } from '../engine/attempt/journal.js';
import { clip } from '../engine/attempt/timeline.js';
import { loadAiSdk } from './ai-sdk.js';
import { readStream } from './model-stream.js';

/** A call that the model asked for. With `problem`, it cannot be made. */
export type RequestedCall = { toolCallId: string; toolName: string; input: unknown; problem?: string };

/** What one call of the model came to. */
export interface ModelStep {
  text: string;
  calls: RequestedCall[];
  /** Why the model did not get to its end, if it did not. */
  cutShort?: string;
  /** The assistant's message, if there is any. */
  messages: ConversationMessage[];
}

export interface StepRequest {
  /** Which call of the model it is in this run, from 1. */
  number: number;
  system?: string;
  messages: ConversationMessage[];
  /** With it the call is streamed. It is not called for an answer that is on record. */
  onText?: (text: string) => void;
}

/** After any of these, a call's arguments may look whole and not be. */
const CUT_SHORT: Record<string, string | undefined> = {
  length: 'was cut off at its limit of tokens',
  'content-filter': "was stopped by the provider's filter",
  error: 'ended in an error',
};

/** Calls the model once, or reads its answer from the run's record. It executes no tool. */
export async function askModel(
  agent: ModelAgent,
  { attempt, ctx }: AgentCall,
  request: StepRequest,
): Promise<ModelStep> {
  const { generateText, wrapLanguageModel } = await loadAiSdk();
  const { number, system, messages, onText } = request;
  const entry = attempt.journal.modelAnswer(number);
  const replayed = Boolean(entry.read());
  const { text, toolCalls, usage, response, finishReason } = await generateText({
    ...(agent.modelOptions as object),
    model: agent.model as LanguageModel,
    system,
    messages: repairMessages(messages) as ModelMessage[],
    tools: declared(agent),
    abortSignal: ctx.signal,
    // The engine retries, on its own clock and across restarts.
    maxRetries: 0,
    // Here a model that was given by name has been looked up.
    prepareStep: ({ model }) => ({
      model: wrapLanguageModel({
        model: model as Parameters<typeof wrapLanguageModel>[0]['model'],
        middleware: recorded(entry, ctx.signal, onText),
      }),
    }),
  });

  const { inputTokens = 0, outputTokens = 0 } = usage;
  const spent = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
  attempt.timeline[replayed ? 'noteOnce' : 'note']({ type: 'model', text: clip(text), usage: spent }, entry.key);
  if (!replayed && ctx.usage) {
    for (const kind of ['inputTokens', 'outputTokens', 'totalTokens'] as const) ctx.usage[kind] += spent[kind];
  }
  const cutShort = CUT_SHORT[finishReason];
  const calls = toolCalls
    .filter(({ providerExecuted }) => !providerExecuted)
    .map(({ toolCallId, toolName, input, invalid, error }) => ({
      toolCallId,
      toolName,
      input: input as unknown,
      problem: invalid
        ? String(Object(error).message ?? error)
        : cutShort && `Not called, since the answer ${cutShort}.`,
    }));
  return {
    text,
    calls,
    cutShort,
    messages: response.messages.filter(({ role }) => role === 'assistant') as ConversationMessage[],
  };
}

/** The tools as the model sees them. Without `execute`, the AI SDK leaves the calls to us. */
function declared({ tools = {} }: ModelAgent): ToolSet {
  const entries = Object.entries(tools).map(([name, tool]) => [
    name,
    { ...tool, execute: undefined, needsApproval: undefined },
  ]);
  return Object.fromEntries(entries) as ToolSet;
}

function recorded(
  entry: Entry<object | null>,
  signal: AbortSignal,
  onText: StepRequest['onText'],
): LanguageModelMiddleware {
  return {
    specificationVersion: 'v3',
    async wrapGenerate({ doGenerate, doStream }) {
      signal.throwIfAborted();
      const recalled = entry.read();
      if (recalled) return recalled as unknown as ReturnType<typeof doGenerate>;

      const result = await (onText ? readStream(doStream, onText) : doGenerate());
      signal.throwIfAborted();
      const { finishReason, usage, providerMetadata } = result;
      // Generated files cannot be sent, and their bytes would not survive JSON.
      const content = result.content.filter(({ type }) => !type.endsWith('file'));
      await entry.write({ content, finishReason, usage, providerMetadata, warnings: [] });
      return { ...result, content };
    },
  };
}
