import { InvalidAgentDefinitionError } from '../../core/errors.js';
import type { ConversationMessage, ModelMessages } from '../../core/run.js';
import { repairMessages } from '../../core/transcript.js';
import type { StreamAgent } from '../engine/agent.js';
import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import { positions } from '../engine/attempt/positions.js';
import { Outbox } from '../engine/replies/outbox.js';
import { checkAnswered } from './ending.js';
import { Speech } from './speech.js';
import { isAnswer, type Streaming, StreamReader, textsOf } from './stream-reader.js';
import { StreamRecord } from './stream-record.js';
import type { SdkTool } from './tools.js';
import { Window } from './window.js';

/** How often an agent is asked to go on after its provider has paused it. */
const MOST_PAUSES = 10;

/** Refuses at start a guard that nothing would enforce. */
export function checkOwnTools({ name, tools }: StreamAgent): void {
  const guarded = Object.entries(tools ?? {}).find(([, tool]) => (tool as SdkTool).trust?.guardWhenTainted);
  if (!guarded) return;
  throw new InvalidAgentDefinitionError(
    `Agent "${name}" runs its tools itself, so "guardWhenTainted" would not hold back tool "${guarded[0]}". Give it "needsApproval" instead.`,
  );
}

/** Runs an agent with `stream`. A later attempt hands it what it has done so far, and lets it go on. */
export async function runStream(agent: StreamAgent, call: AgentCall): Promise<void> {
  const { attempt, ctx } = call;
  ctx.usage ??= { inputTokens: 0, outputTokens: 0, totalTokens: 0 };
  const record = new StreamRecord(call);
  const outbox = new Outbox(attempt, attempt.agentEffects, positions.agent(ctx.runId));
  const run = { agent, call, record, window: await Window.open(call) };

  record.update();
  await outbox.deliver();
  for (;;) {
    const speech = await catchUp(run, outbox);
    const step = record.steps.at(-1);
    const isOutOfPauses =
      step?.ending?.paused && record.steps.filter(({ ending }) => ending?.paused).length > MOST_PAUSES;
    if (step && (isAnswer(step) || step.last || isOutOfPauses)) {
      const stopped = isAnswer(step) ? undefined : 'the agent stopped before the model had answered';
      return checkAnswered(call, { finishReason: step.ending?.finishReason ?? '', stopped, entry: record.entry() });
    }
    await run.window.fit(record.written, (messages) => streamOnce({ ...run, speech }, outbox, messages));
  }
}

/** Sends the recorded texts that have not arrived, and has the owner decide the calls that wait for that. */
async function catchUp({ call, record }: Omit<Streaming, 'speech'>, outbox: Outbox): Promise<Speech> {
  await record.dropUnfinished();
  const speech = new Speech(call, outbox);
  for (const step of record.steps) {
    for (const text of textsOf(step)) if (await speech.finish(text, isAnswer(step))) record.markSaid(step);
  }
  outbox.throwIfOwing();

  const approved = [];
  for (const waiting of record.unanswered.filter(({ request }) => request)) {
    const tool = record.toolRecord(waiting);
    const answer = await tool.requestApproval();
    if (!('error' in answer)) approved.push(tool);
    // A provider has to hear of the denial of its own tool.
    if ('error' in answer && !waiting.byProvider) await tool.end(answer);
    else record.markAnswered(waiting, !('error' in answer));
  }
  for (const tool of approved) await tool.begin();
  record.update();
  return speech;
}

async function streamOnce(run: Streaming, outbox: Outbox, conversation: ConversationMessage[]): Promise<void> {
  const { agent, call, record } = run;
  const { runId, signal } = call.ctx;
  const messages = record.withAnswers(repairMessages(conversation)) as ModelMessages;
  const reader = new StreamReader(run);
  const sends = new Map<string, number>();
  let isStreaming = false;
  let reading: Promise<unknown> = Promise.resolve();

  /** `stream` itself runs on each attempt. A tool does not, so its sends are counted from the latest result. */
  async function nextPosition(): Promise<string> {
    let scope = positions.agent(runId);
    if (isStreaming) {
      // A tool starts before its call has been read, and must not overtake the text in front of that.
      await (reading = reading.then(() => reader.caughtUp()));
      scope = positions.afterResults(runId, record.calls.length - record.unanswered.length);
    }
    const number = (sends.get(scope) ?? 0) + 1;
    sends.set(scope, number);
    return positions.send(scope, number);
  }

  const steps = record.steps.length;
  try {
    await runAgentCode(call, { position: positions.agent(runId), outbox, nextPosition }, async (context) => {
      const result = await agent.stream({ messages, abortSignal: signal, context });
      if (!('fullStream' in Object(result))) {
        throw new InvalidAgentDefinitionError(`Agent "${agent.name}": "stream" has to return what streamText() does.`);
      }
      isStreaming = true;
      await reader.read(result);
    });
  } finally {
    outbox.throwIfOwing();
  }
  if (record.steps.length === steps) throw new Error("The agent's stream ended with no step of a model.");
}
