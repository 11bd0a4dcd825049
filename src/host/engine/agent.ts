import { z } from 'zod';
import type { HostAgent } from '../../core/host.js';
import type { ChatPayload } from '../../core/messages.js';
import { checkOptions, countSchema, functionSchema, nameSchema } from '../../core/options.js';
import type { RunContext } from '../../core/run.js';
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
  /** Passed to the AI SDK with each call of the model. */
  modelOptions?: ModelOptions;
  /** How many times one run may call the model. Default 10. */
  maxSteps?: number;
}

export type Agent = FunctionAgent | ModelAgent;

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
});

/** An agent is a `run` function, or a `model` with its instructions and tools. */
export function defineAgent(agent: FunctionAgent): FunctionAgent;
export function defineAgent(agent: ModelAgent): ModelAgent;
export function defineAgent(agent: Agent): Agent;
export function defineAgent(agent: Agent): Agent {
  checkOptions('defineAgent', 'run' in Object(agent) ? functionAgentSchema : modelAgentSchema, agent);
  return agent;
}
