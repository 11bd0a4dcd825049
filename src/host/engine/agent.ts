import { z } from 'zod';
import type { HostAgent } from '../../core/host.js';
import type { ChatPayload } from '../../core/messages.js';
import { checkOptions, countSchema, functionSchema, nameSchema, timeoutSchema } from '../../core/options.js';
import type { ModelMessages, RunContext } from '../../core/run.js';
import type { ChannelSubscription } from '../../core/subscriptions.js';
import { type ModelOptions, modelOptionsSchema } from '../model/model-options.js';
import { anyToolSchema, type SdkTool, type Tool } from '../model/tools.js';

interface AgentBase extends HostAgent {
  channels: readonly ChannelSubscription[];
  /** One memory per direct chat, and one per group. */
  conversation?: boolean;
}

export interface FunctionAgent extends AgentBase {
  run: (run: { input: ChatPayload; context: RunContext }) => unknown;
}

export interface ModelAgent extends AgentBase {
  /** A language model of the AI SDK. Typed by shape, since `ai` is an optional peer. */
  model: string | { readonly specificationVersion: string; readonly provider: string; readonly modelId: string };
  instructions?: string | ((context: RunContext) => string | Promise<string>);
  tools?: Record<string, Tool | SdkTool>;
  /** With `'text'` the model's text is sent, as Markdown; with `'stream'`, as it is written. Default `'tool'`: only tools send. */
  reply?: 'tool' | 'text' | 'stream';
  /** Passed to the AI SDK with each call of the model. Those that would bypass the engine, such as `maxRetries`, are refused. */
  modelOptions?: ModelOptions;
  /** How many times one run may call the model. Default 10. */
  maxSteps?: number;
  /** With `reply: 'stream'`: once a step's text has begun, a silence of this length fails the attempt. */
  stallMs?: number;
}

/** What `streamText` returns. Typed by shape, since `ai` is an optional peer. */
export type StreamResult = { readonly fullStream: AsyncIterable<{ type: string }> };

/** An agent of your own, such as the AI SDK's `ToolLoopAgent`. Its text is streamed as Markdown, and its `stopWhen` counts afresh in each attempt. */
export interface StreamAgent extends AgentBase, Pick<ModelAgent, 'stallMs'> {
  /** `messages` is the conversation, and on a retry what the agent has done since. */
  stream(call: {
    messages: ModelMessages;
    abortSignal: AbortSignal;
    context: RunContext;
  }): StreamResult | PromiseLike<StreamResult>;
  /** `stream` is also passed copies of these, as `tools`, whose calls are recorded and guarded. */
  readonly tools?: Record<string, object>;
  /** `'agent-v1'` for an agent of the AI SDK, which has to use those copies. */
  readonly version?: string;
}

export type Agent = FunctionAgent | ModelAgent | StreamAgent;

const base = {
  name: nameSchema,
  channels: z.array(z.object({ channel: nameSchema, events: z.array(z.string()) }, 'expected channel.on()')),
  conversation: z.boolean().optional(),
};
const functionAgentSchema = z.strictObject({ ...base, run: functionSchema });
const modelAgentSchema = z.strictObject({
  ...base,
  model: z.custom(
    (model) => typeof model === 'string' || 'doGenerate' in Object(model),
    'expected an AI SDK language model, or a "run" function instead',
  ),
  instructions: z.union([z.string(), functionSchema], 'expected a text, or a function that returns one').optional(),
  tools: z.record(nameSchema, anyToolSchema).optional(),
  reply: z.enum(['tool', 'text', 'stream']).optional(),
  modelOptions: modelOptionsSchema.optional(),
  maxSteps: countSchema.optional(),
  stallMs: timeoutSchema.optional(),
});
// Not strict, since it may be an instance of anyone's class.
const streamAgentSchema = z.object({ ...base, stream: functionSchema, stallMs: timeoutSchema.optional() });

/** Its members may be on a prototype. */
export function hasStream<A extends object>(agent: A): agent is Extract<A, Pick<StreamAgent, 'stream'>> {
  return typeof Object(agent).stream === 'function';
}

/** An agent is a `run` function, a `model` with its instructions and tools, or anything with `stream`. */
export function defineAgent(agent: FunctionAgent): FunctionAgent;
export function defineAgent(agent: ModelAgent): ModelAgent;
export function defineAgent(agent: StreamAgent): StreamAgent;
export function defineAgent(agent: Agent): Agent;
export function defineAgent(agent: Agent): Agent {
  const schema = 'run' in Object(agent) ? functionAgentSchema : modelAgentSchema;
  checkOptions('defineAgent', hasStream(agent) ? streamAgentSchema : schema, agent);
  return agent;
}
