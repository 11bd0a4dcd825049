import { z } from 'zod';
import type { HostAgent } from '../../core/host.js';
import type { ChatPayload, Json } from '../../core/messages.js';
import { checkOptions, countSchema, functionSchema, nameSchema } from '../../core/options.js';
import type { ApprovalOption } from '../../core/outgoing.js';
import type { ChannelSubscription } from '../../core/subscriptions.js';
import type { ConversationMessage } from './conversation.js';

/** A channel as a run uses it. Both methods go to the source chat unless given an address. */
export interface RunChannel {
  emit(message: { title?: string; body: string }, to?: { address?: string }): Promise<void>;
  /** Asks the owner. The run ends here for now, and is replayed from its start once there is an answer. */
  approve(
    question: { title?: string; body: string; options?: ApprovalOption[]; expiresInMs?: number },
    to?: { address?: string },
  ): Promise<{ approved: boolean; option?: string }>;
}

export interface RunContext {
  readonly runId: string;
  readonly agent: string;
  /** The message that started the run. */
  readonly input: ChatPayload;
  readonly invoker?: Json;
  /** Where untrusted content came from. Empty in a trusted run. */
  readonly taint: readonly string[];
  /** The earlier turns, for an agent with `conversation`. */
  readonly history: readonly ConversationMessage[];
  /** Aborts when the attempt is over: it timed out, say, or waits for an approval. */
  readonly signal: AbortSignal;
  readonly channels: { findOneOrFail(name: string): RunChannel };
}

export interface Tool<Input = never> {
  description: string;
  /** A zod schema. */
  inputSchema: { '~standard': { types?: { output: unknown } | undefined } };
  /** Its result goes to the model, as JSON. */
  execute: (input: Input, call: { context: RunContext }) => unknown;
  /** With `guardWhenTainted`, each call in a tainted run waits for the owner. */
  trust?: { guardWhenTainted?: boolean };
}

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
  instructions?: string;
  tools?: Record<string, Tool>;
  /** How many times one run may call the model. Default 10. */
  maxSteps?: number;
}

export type Agent = FunctionAgent | ModelAgent;

const toolSchema = z.strictObject({
  description: z.string(),
  inputSchema: z.custom((schema) => '~standard' in Object(schema), 'expected a zod schema'),
  execute: functionSchema,
  trust: z.strictObject({ guardWhenTainted: z.boolean().optional() }).optional(),
});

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
  instructions: z.string().optional(),
  tools: z.record(nameSchema, toolSchema).optional(),
  maxSteps: countSchema.optional(),
});

/** An agent is a `run` function, or a `model` with its instructions and tools. */
export function defineAgent(agent: Agent): Agent {
  checkOptions('defineAgent', 'run' in Object(agent) ? functionAgentSchema : modelAgentSchema, agent);
  return agent;
}

export function defineTool<Input>(
  tool: Omit<Tool<NoInfer<Input>>, 'inputSchema'> & {
    inputSchema: { '~standard': { types?: { output: Input } | undefined } };
  },
): Tool<Input> {
  checkOptions('defineTool', toolSchema, tool);
  return tool;
}
