import { PassThrough } from 'node:stream';
import type { ModelAgent } from '../engine/agent.js';
import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import { positions } from '../engine/attempt/journal.js';
import { askModel, type ModelStep, type StepRequest } from './model-step.js';

/**
 * Asks the model, and sends its text as the agent's `reply` says. `place` keys the message: it counts texts, not
 * steps, so that the half answer of an attempt that broke off is taken up by whichever text comes next.
 */
export async function askAndReply(
  agent: ModelAgent,
  call: AgentCall,
  request: StepRequest,
  place: number,
): Promise<ModelStep> {
  const reply = (body: string | AsyncIterable<string>) =>
    runAgentCode(call, positions.modelText(call.ctx.runId, place), (context) =>
      context.reply({ body, format: 'markdown' }),
    );
  const words = new PassThrough({ objectMode: true }).on('error', () => {});
  let replying: Promise<unknown> | undefined;

  function onText(text: string): void {
    words.write(text);
    if (replying || !text.trim()) return;
    replying = reply(words);
    replying.catch(() => {});
  }

  let step: ModelStep;
  try {
    step = await askModel(agent, call, agent.reply === 'stream' ? { ...request, onText } : request);
  } catch (error) {
    words.destroy(new Error('The model broke off.'));
    await replying?.catch(() => {});
    throw error;
  }
  words.end();
  if (sendsText(agent) && step.text.trim()) await (replying ?? reply(step.text));
  return step;
}

export function sendsText({ reply = 'tool' }: ModelAgent): boolean {
  return reply !== 'tool';
}
