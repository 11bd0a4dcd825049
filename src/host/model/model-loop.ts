import type { Json } from '../../core/messages.js';
import { withoutText } from '../../core/transcript.js';
import type { ModelAgent } from '../engine/agent.js';
import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import { positions } from '../engine/attempt/journal.js';
import { askAndReply, sendsText } from './model-reply.js';
import type { ModelStep } from './model-step.js';
import { callTool } from './tool-call.js';
import type { AnyTool } from './tools.js';
import { Window } from './window.js';

const DEFAULT_MAX_STEPS = 10;

/** Lets the model and its tools take turns. Each turn is recorded, so that a replay repeats none. */
export async function runModel(agent: ModelAgent, call: AgentCall): Promise<void> {
  const { attempt, ctx } = call;
  ctx.usage ??= { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  try {
    await checkEnding(agent, call, await takeTurns(agent, call));
  } finally {
    if (!attempt.journal.agentHasSent()) ctx.answer = withoutText(ctx.answer);
  }
}

/** Returns the model's last step. */
async function takeTurns(agent: ModelAgent, call: AgentCall): Promise<ModelStep & { number: number }> {
  const { ctx } = call;
  const { instructions, tools = {}, maxSteps = DEFAULT_MAX_STEPS } = agent;
  const system =
    typeof instructions === 'function'
      ? await runAgentCode(call, positions.instructions(ctx.runId), instructions)
      : instructions;

  const window = new Window(call);
  for (let number = 1, toolCalls = 0, texts = 0; ; number++) {
    const step = await window.fit((messages) => askAndReply(agent, call, { number, system, messages }, texts + 1));
    const messages = window.messages;
    if (step.text.trim()) texts++;
    const results: Json[] = [];
    ctx.answer.push(...step.messages, ...(step.calls.length > 0 ? [{ role: 'tool' as const, content: results }] : []));

    // One at a time: replies keep their order, and a call that waits for approval cuts no other short.
    for (const { toolCallId, toolName, input, problem } of step.calls) {
      const output = problem
        ? { type: 'error-text', value: problem }
        : await callTool(call, {
            number: ++toolCalls,
            name: toolName,
            tool: tools[toolName] as AnyTool,
            input,
            toolCallId,
            messages,
          });
      results.push({ type: 'tool-result', toolCallId, toolName, output });
    }
    if (step.calls.length === 0 || number === maxSteps) return { ...step, number };
  }
}

/** Sees to it that a model which ends badly does not do so in silence. */
async function checkEnding(agent: ModelAgent, { attempt }: AgentCall, last: ModelStep & { number: number }) {
  const outOfSteps = last.calls.length > 0;
  const trouble = outOfSteps ? 'the model used up maxSteps' : last.cutShort && `the model's answer ${last.cutShort}`;

  if (!sendsText(agent)) {
    // A send that failed, and a request for approval, have been heard of already.
    const heardOf = attempt.journal.agentHasSent({ orNotice: true }) || attempt.agentEffects.triedToSend;
    if (heardOf || !(trouble || last.text.trim())) return;
    attempt.report(`sent nothing, since ${trouble ?? "the model answered in text. To send that, set reply: 'text'"}`);
  } else if (attempt.journal.agentHasSent()) {
    if (trouble) attempt.report(`may be unfinished, since ${trouble}`);
  } else {
    // Struck from the record, so that the next attempt asks again. Its steps would only be replayed.
    if (!outOfSteps) await attempt.journal.modelAnswer(last.number).write(null);
    throw new NoAnswerError(
      `There was nothing to send, since ${trouble ?? "the model's answer was empty"}.`,
      !outOfSteps,
    );
  }
}

class NoAnswerError extends Error {
  override readonly name = 'NoAnswerError';
  readonly retryable: boolean;

  constructor(message: string, retryable: boolean) {
    super(message);
    this.retryable = retryable;
  }
}
