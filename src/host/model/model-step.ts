import type { LanguageModel, LanguageModelMiddleware, ModelMessage, ToolSet } from 'ai';
import type { Json } from '../../core/messages.js';
import type { ConversationMessage } from '../../core/run.js';
import { mend } from '../../core/transcript.js';
import type { ModelAgent } from '../engine/agent.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import type { Attempt } from '../engine/attempt/attempt.js';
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
  /** The same on every replay. */
  key: string;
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
  const { key, system, messages, onText } = request;
  const replayed = Boolean(attempt.recall(key));
  const { text, toolCalls, usage, response, finishReason } = await generateText({
    ...(agent.modelOptions as object),
    model: agent.model as LanguageModel,
    system,
    messages: mend(messages) as ModelMessage[],
    tools: declared(agent),
    abortSignal: attempt.agent.over.signal,
    // The engine retries, on its own clock and across restarts.
    maxRetries: 0,
    // Here a model that was given by name has been looked up.
    prepareStep: ({ model }) => ({
      model: wrapLanguageModel({
        model: model as Parameters<typeof wrapLanguageModel>[0]['model'],
        middleware: recorded(attempt, key, onText),
      }),
    }),
  });

  const { inputTokens = 0, outputTokens = 0 } = usage;
  const spent = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
  attempt.note({ type: 'model', text: clip(text), usage: spent }, key, replayed);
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

function recorded(attempt: Attempt, key: string, onText: StepRequest['onText']): LanguageModelMiddleware {
  const { over } = attempt.agent;
  return {
    specificationVersion: 'v3',
    async wrapGenerate({ doGenerate, doStream }) {
      over.throwIfAborted();
      const recalled = attempt.recall(key);
      if (recalled) return recalled as unknown as ReturnType<typeof doGenerate>;

      const result = await (onText ? readStream(doStream, onText) : doGenerate());
      over.throwIfAborted();
      const { finishReason, usage, providerMetadata } = result;
      // Generated files cannot be sent, and their bytes would not survive JSON.
      const content = result.content.filter(({ type }) => !type.endsWith('file'));
      await attempt.record(key, { content, finishReason, usage, providerMetadata, warnings: [] } as unknown as Json);
      return { ...result, content };
    },
  };
}
