import type { LanguageModel, LanguageModelMiddleware, ModelMessage, ToolSet } from 'ai';
import type { Json } from '../../core/messages.js';
import type { ModelAgent } from '../engine/agent.js';
import type { Attempt } from '../engine/attempt.js';
import { type ConversationMessage, userMessage } from '../engine/conversation.js';
import type { Memory } from '../engine/run-scope.js';
import { importPeer } from '../peers.js';
import { callTool } from './tool-call.js';

const DEFAULT_MAX_STEPS = 10;

/** @internal Its type is the optional peer's. */
export async function loadAiSdk() {
  return importPeer(() => import('ai'), 'An agent with a model', 'ai@6');
}

/** Runs the AI SDK's loop over the run's journal, so that a replay asks the model nothing twice. */
export async function runModel(agent: ModelAgent, attempt: Attempt, memory: Memory): Promise<ConversationMessage[]> {
  const { generateText, stepCountIs, wrapLanguageModel } = await loadAiSdk();
  const { response } = await generateText({
    model: agent.model as LanguageModel,
    system: agent.instructions,
    messages: [...memory.history, userMessage(attempt.claim.request)] as ModelMessage[],
    tools: journaledTools(agent, attempt, memory),
    stopWhen: stepCountIs(agent.maxSteps ?? DEFAULT_MAX_STEPS),
    abortSignal: attempt.over.signal,
    // The engine retries, on its own clock and across restarts.
    maxRetries: 0,
    prepareStep: ({ model, stepNumber }) => ({
      model: wrapLanguageModel({
        model: model as Parameters<typeof wrapLanguageModel>[0]['model'],
        middleware: journaledStep(attempt, `model-${stepNumber + 1}`),
      }),
    }),
  });
  return response.messages as ConversationMessage[];
}

function journaledStep(attempt: Attempt, key: string): LanguageModelMiddleware {
  return {
    specificationVersion: 'v3',
    async wrapGenerate({ doGenerate }) {
      attempt.over.throwIfAborted();
      const recalled = attempt.recall(key);
      if (recalled) return recalled as unknown as ReturnType<typeof doGenerate>;

      const result = await doGenerate();
      attempt.over.throwIfAborted();
      const { finishReason, usage, providerMetadata } = result;
      // Generated files cannot be sent, and their bytes would not survive JSON.
      const content = result.content.filter(({ type }) => type !== 'file');
      await attempt.record(key, { content, finishReason, usage, providerMetadata, warnings: [] } as unknown as Json);
      return { ...result, content };
    },
  };
}

function journaledTools({ tools = {} }: ModelAgent, attempt: Attempt, memory: Memory): ToolSet {
  let calls = 0;
  let previous: Promise<unknown> = Promise.resolve();

  const entries = Object.entries(tools).map(([name, tool]) => {
    // One at a time: replies keep their order, and a call that waits for approval cuts no other short.
    const execute = (input: unknown) => {
      const key = `tool-${++calls}-${name}`;
      const call = () => callTool(attempt, memory, { key, name, tool, input });
      previous = previous.then(call, call);
      return previous;
    };
    return [name, { description: tool.description, inputSchema: tool.inputSchema, execute }];
  });
  return Object.fromEntries(entries) as ToolSet;
}
