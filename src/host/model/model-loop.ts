import type { Json } from '../../core/messages.js';
import type { ConversationMessage } from '../../core/run.js';
import { repairMessages, withoutText } from '../../core/transcript.js';
import type { ModelAgent } from '../engine/agent.js';
import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import { positions } from '../engine/attempt/positions.js';
import { Outbox } from '../engine/replies/outbox.js';
import { checkAnswered, type LastStep, troubleWith } from './ending.js';
import { askModel, type ModelStep } from './model-step.js';
import { Speech } from './speech.js';
import { textOf } from './step-content.js';
import { callTool } from './tool-call.js';
import { isPastCalls, ToolRecord } from './tool-record.js';
import type { AnyTool } from './tools.js';
import { Window } from './window.js';

const DEFAULT_MAX_STEPS = 10;

/** Calls the model and its tools until it has answered. Each call is recorded, so that a replay repeats none. */
export async function runModel(agent: ModelAgent, call: AgentCall): Promise<void> {
  const { attempt, ctx } = call;
  if ((agent.reply ?? 'tool') !== 'tool') {
    const last = await runSteps(agent, call, new Speech(call));
    return last && checkAnswered(call, last);
  }

  try {
    const last = await runSteps(agent, call);
    if (!last) return;
    const trouble = troubleWith(last);
    // A send that failed, and a request for approval, have been reported already.
    const isKnown = attempt.messages.agentHasSent({ orGuard: true }) || attempt.agentEffects.triedToSend;
    if (isKnown || !(trouble || textOf(last.content).trim())) return;
    if (trouble) ctx.unfinished = true;
    attempt.report(`sent nothing, since ${trouble ?? "the model answered in text. To send that, set reply: 'text'"}`);
  } finally {
    if (!attempt.messages.agentHasSent()) ctx.answer = repairMessages(withoutText(ctx.answer));
  }
}

/** With a `speech`, the model's texts are sent. It has no last step if a step has ended it early. */
async function runSteps(
  agent: ModelAgent,
  call: AgentCall,
  speech?: Speech,
): Promise<(ModelStep & LastStep) | undefined> {
  const { attempt, ctx } = call;
  const { instructions, maxSteps = DEFAULT_MAX_STEPS } = agent;
  const window = await Window.open(
    call,
    typeof instructions === 'function'
      ? await runAgentCode(call, { position: positions.instructions(ctx.runId) }, instructions)
      : instructions,
  );
  // What goes back to the model. `ctx.answer` is what is remembered, and lacks the texts that were not sent.
  const written = [...ctx.answer];

  for (let number = 1, toolCalls = 0; ; number++) {
    const entry = attempt.journal.entry('model', number);
    if (attempt.ended.read() && !entry.read()) return undefined;
    const onWords = agent.reply === 'stream' ? (words: string) => speech?.write(words) : undefined;
    const ask = (messages: ConversationMessage[]) =>
      askModel(agent, call, { entry, system: window.system, messages, onWords }).catch(async (error: unknown) => {
        await speech?.breakOff();
        throw error;
      });
    const messages = window.messages(written);
    const step = await (entry.read() ? ask(messages) : window.fit(written, ask));
    const goesOn = step.calls.length > 0 || step.paused;
    const isLast = !goesOn || number === maxSteps;

    const results: Json[] = [];
    const toolMessage = step.calls.length > 0 ? [{ role: 'tool' as const, content: results }] : [];
    written.push(...step.messages, ...toolMessage);
    const [isSaid] = await Promise.all([speech?.finish(step.content, isLast), goesOn && window.keep(written)]);
    ctx.answer.push(...(isSaid === false ? withoutText(step.messages) : step.messages), ...toolMessage);

    const records: ToolRecord[] = [];
    // One at a time: replies keep their order, and a call that waits for approval cuts no other short.
    for (const [index, { toolCallId, name, input, problem }] of step.calls.entries()) {
      const answer = (output?: Json) =>
        (results[index] = { type: 'tool-result', toolCallId, toolName: name, output } as Json);
      if (problem) {
        answer({ type: 'error-text', value: problem });
        continue;
      }
      const tool = agent.tools?.[name] as AnyTool;
      const record = new ToolRecord(call, { number: ++toolCalls, name, input, toolCallId }, tool);
      const outbox = new Outbox(attempt, attempt.agentEffects, record.mark.position);
      await record.recover();
      if (!record.outcome && isPastCalls(attempt, records)) await record.skip();
      records.push(record);
      if (!record.outcome) {
        await outbox.deliver();
        const options = { toolCallId, messages, ...sdkContext(agent, name) };
        await callTool(call, outbox, { record, tool, input, options });
      }
      // Before a send can end the attempt, so that the run remembers what its tool did. The owner may then deny that send.
      answer(record.output);
      await outbox.deliver();
      answer(record.output);
    }
    const following = records.flatMap((record) => record.following);
    written.push(...following);
    ctx.answer.push(...following);
    if (isLast && step.calls.length > 0 && attempt.ended.read()) return undefined;
    if (isLast) return { ...step, entry, stopped: goesOn ? 'the model used up maxSteps' : undefined };
  }
}

/** What the AI SDK would pass a tool: `experimental_context` in ai 6, and its entry of `toolsContext` in ai 7. */
function sdkContext({ modelOptions: { experimental_context, toolsContext } = {} }: ModelAgent, name: string): object {
  const contexts = Object(toolsContext) as Record<string, unknown>;
  return { experimental_context, context: Object.hasOwn(contexts, name) ? contexts[name] : undefined };
}
