import { z } from 'zod';

/** What would get round the record or the retries, and what takes its place. */
const REFUSED = {
  model: 'Use the agent\'s "model"',
  system: 'Use the agent\'s "instructions"',
  instructions: 'Use the agent\'s "instructions"',
  toolApproval: 'Use a tool\'s "needsApproval"',
  tools: 'Use the agent\'s "tools"',
  messages: 'Edit ctx.history in an execution step',
  prompt: 'Edit ctx.prompt in an execution step',
  prepareStep: 'Use an execution step, or a middleware on the model',
  experimental_prepareStep: 'Use an execution step, or a middleware on the model',
  stopWhen: 'Use the agent\'s "maxSteps"',
  maxRetries: 'Use the engine\'s "maxAttempts"',
  abortSignal: 'Use the engine\'s "runTimeoutMs"',
};

/** Settings of the AI SDK's `generateText`. */
export type ModelOptions = {
  temperature?: number;
  maxOutputTokens?: number;
  providerOptions?: Record<string, object>;
  [setting: string]: unknown;
} & { [Setting in keyof typeof REFUSED]?: never };

export const modelOptionsSchema = z.looseObject(
  Object.fromEntries(
    Object.entries(REFUSED).map(([setting, instead]) => [setting, z.never(`not allowed here. ${instead}`).optional()]),
  ),
);
