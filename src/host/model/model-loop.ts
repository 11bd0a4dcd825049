import type { Json } from '../../core/messages.js';
import type { ModelAgent } from '../engine/agent.js';
import { type AgentCall, runInScope } from '../engine/run-scope.js';
import { askModel } from './model-step.js';
import { callTool } from './tool-call.js';
import type { AnyTool } from './tools.js';

const DEFAULT_MAX_STEPS = 10;

/** Lets the model and its tools take turns. Each turn is recorded, so that a replay repeats none. */
export async function runModel(agent: ModelAgent, call: AgentCall): Promise<void> {
  const { ctx } = call;
  const { instructions, tools = {}, maxSteps = DEFAULT_MAX_STEPS } = agent;
  ctx.usage ??= { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  const system =
    typeof instructions === 'function'
      ? await runInScope(call, `${ctx.runId}:instructions`, instructions)
      : instructions;

  let toolCalls = 0;
  for (let number = 1; number <= maxSteps; number++) {
    const key = `model-${number}`;
    const messages = [...ctx.history, ctx.prompt, ...ctx.answer];
    const step = await askModel(agent, call, { key, system, messages });
    if (agent.reply === 'text' && step.text.trim()) {
      await runInScope(call, `${ctx.runId}:${key}`, (context) => context.reply(step.text.trim()));
    }
    ctx.answer.push(...step.messages);
    if (step.calls.length === 0) return;

    const results: Json[] = [];
    ctx.answer.push({ role: 'tool', content: results });
    // One at a time: replies keep their order, and a call that waits for approval cuts no other short.
    for (const { toolCallId, toolName, input, problem } of step.calls) {
      const output = problem
        ? { type: 'error-text', value: problem }
        : await callTool(call, {
            key: `tool-${++toolCalls}-${toolName}`,
            name: toolName,
            tool: tools[toolName] as AnyTool,
            input,
            toolCallId,
            messages,
          });
      results.push({ type: 'tool-result', toolCallId, toolName, output });
    }
  }
}
