import { InvalidAgentDefinitionError } from '../../core/errors.js';
import type { ConversationMessage, ModelMessages } from '../../core/run.js';
import { repairMessages } from '../../core/transcript.js';
import type { StreamAgent } from '../engine/agent.js';
import { type AgentCall, runAgentCode } from '../engine/attempt/agent-code.js';
import { positions } from '../engine/attempt/positions.js';
import { Outbox } from '../engine/replies/outbox.js';
import { checkAnswered } from './ending.js';
import { isSurelyWrapped, refuseIfBypassed } from './public-tools.js';
import { Speech } from './speech.js';
import { isAnswer, type Streaming, StreamReader, textsOf } from './stream-reader.js';
import { StreamRecord } from './stream-record.js';
import { Window } from './window.js';
import { BREAK_OFF, wrapTools } from './wrapped-tools.js';

/** How often an agent is asked to go on after its provider has paused it. */
const MOST_PAUSES = 10;

/** Runs an agent with `stream`. A later attempt hands it what it has done so far, and lets it go on. */
export async function runStream(agent: StreamAgent, call: AgentCall): Promise<void> {
  const { attempt, ctx } = call;
  if (attempt.taint.length > 0) refuseIfBypassed(agent);
  const record = new StreamRecord(agent, call);
  const outbox = new Outbox(attempt, attempt.agentEffects, positions.agent(ctx.runId));
  const run = { agent, call, record, outbox, window: await Window.open(call) };

  await record.recover();
  for (;;) {
    await record.skipPastCalls();
    const speech = await catchUp(run);
    if (attempt.ended.read()) return;
    const step = record.steps.at(-1);
    const isOutOfPauses =
      step?.ending?.paused && record.steps.filter(({ ending }) => ending?.paused).length > MOST_PAUSES;
    if (step && (isAnswer(step) || step.last || isOutOfPauses)) {
      const stopped = isAnswer(step) ? undefined : 'the agent stopped before the model had answered';
      const last = { finishReason: step.ending?.finishReason ?? '', stopped, entry: record.entry() };
      // An agent may stop on purpose at a tool that gives the answer.
      return checkAnswered(call, last, Boolean(stopped) && !speech.hasLastWord);
    }
    await run.window.fit(record.written, (messages) => streamOnce({ ...run, speech }, messages));
  }
}

/** Sends what is owed, and the recorded texts that have not arrived. Then the owner decides what the agent has asked. */
async function catchUp({ call, record, outbox }: Omit<Streaming, 'speech'>): Promise<Speech> {
  await record.dropUnmade();
  await outbox.deliver();
  const speech = new Speech(call, outbox);
  for (const step of record.steps) {
    for (const text of textsOf(step)) if (await speech.finish(text, isAnswer(step))) record.markSaid(step);
  }
  outbox.throwIfFailed();

  for (const waiting of record.unanswered.filter(({ request }) => request)) {
    const tool = record.toolRecord(waiting);
    const answer = waiting.held ? { input: waiting.input } : await tool.requestApproval();
    // A provider has to hear of the denial of its own tool.
    if ('error' in answer && !waiting.byProvider) await tool.end(answer);
    else record.answers.set(waiting, !('error' in answer));
  }
  record.update();
  return speech;
}

async function streamOnce(run: Streaming, conversation: ConversationMessage[]): Promise<void> {
  const { agent, call, record, outbox } = run;
  const { runId, signal } = call.ctx;
  const messages = record.withAnswers(repairMessages(conversation)) as ModelMessages;
  const reader = new StreamReader(run);
  call.attempt.findWork = () => reader.caughtUp();
  const sends = new Map<string, number>();
  const ownCalls = () => reader.ownCalls.map((one) => record.toolRecord(one));
  const workUnderWay = () => (reader.hasBegun ? ownCalls().map(({ mark }) => mark) : []);

  /** `stream` itself runs on each attempt. A tool does not, so its sends are counted from the latest result. */
  async function nextPosition(): Promise<string> {
    let scope = positions.agent(runId);
    if (reader.hasBegun) {
      await reader.caughtUp();
      scope = positions.afterResults(runId, record.calls.length - record.unanswered.length);
    }
    const number = (sends.get(scope) ?? 0) + 1;
    sends.set(scope, number);
    return positions.send(scope, number);
  }

  const steps = record.steps.length;
  let isBrokenOff = false;
  for (const one of record.unanswered) {
    if (record.answers.get(one) && !one.held && !isSurelyWrapped(agent, one.name)) await record.toolRecord(one).begin();
  }
  try {
    const tools = agent.tools && (await wrapTools(run, reader));
    // A secret would refuse held calls. It guards approvals that a client sends, and these come from the store.
    const wrapped = tools && { tools, experimental_toolApprovalSecret: undefined };
    const frame = { position: positions.agent(runId), outbox, nextPosition, workUnderWay };
    await runAgentCode(call, frame, async (context) => {
      const result = await agent.stream({ messages, abortSignal: signal, context, ...wrapped });
      if (!('fullStream' in Object(result))) {
        throw new InvalidAgentDefinitionError(`Agent "${agent.name}": "stream" has to return what streamText() does.`);
      }
      await reader.read(result).catch((cause: unknown) => {
        if (cause !== BREAK_OFF) throw cause;
        isBrokenOff = true;
      });
    });
  } finally {
    // The AI SDK ends no stream while a call is under way, so those with no result were never made.
    if (!signal.aborted && (!reader.hasBegun || reader.hasEnded)) for (const own of ownCalls()) await own.retract();
    outbox.throwIfFailed();
  }
  if (record.steps.length === steps && !isBrokenOff)
    throw new Error("The agent's stream ended with no step of a model.");
}
