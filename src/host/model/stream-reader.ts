import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Usage } from '../../pipeline/execution-context.js';
import type { StreamAgent, StreamResult } from '../engine/agent.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import type { Part, StreamStep } from '../engine/attempt/journal.js';
import { noteStep, PAUSED } from './ending.js';
import { endedEarly, readParts, streamError } from './model-stream.js';
import type { Speech } from './speech.js';
import { StepContent, textOf } from './step-content.js';
import type { StreamRecord } from './stream-record.js';
import { toJson, withBase64 } from './tool-json.js';
import { endsAttempt } from './tool-record.js';
import type { AnyTool } from './tools.js';
import type { Window } from './window.js';

type Message = { role: string; content: Part[] };

/** What the readers of one attempt share. */
export interface Streaming {
  agent: StreamAgent;
  call: AgentCall;
  record: StreamRecord;
  speech: Speech;
  window: Window;
}

/** The text of a step that goes out before its first tool runs, and any that follows. */
export function textsOf({ content, calls }: StreamStep): Part[][] {
  const first = content.findIndex(
    ({ type, toolCallId }) => type === 'tool-call' && toolCallId === calls[0]?.toolCallId,
  );
  return first === -1 ? [content] : [content.slice(0, first), content.slice(first)];
}

/** Reads one `fullStream` to its end. It records each tool call and each result as it passes, and sends the texts. */
export class StreamReader {
  readonly #run: Streaming;
  /** Settles when the texts that have ended are sent. The reading does not wait for that. */
  #spoken: Promise<unknown> = Promise.resolve();
  #taking: unknown;
  #content = new StepContent();
  #step: StreamStep = { content: this.#content.parts, calls: [] };
  #textsSent = 0;
  readonly #returned: StreamStep['calls'] = [];
  #failure: { cause: unknown } | undefined;
  #finished = false;

  constructor(run: Streaming) {
    this.#run = run;
  }

  async read(result: StreamResult): Promise<void> {
    const { agent, call, speech } = this.#run;
    const { clock, signal } = call.ctx;
    try {
      await readParts(
        result.fullStream,
        { clock, signal, stallMs: agent.stallMs },
        (part) => (this.#taking = this.#take(part)),
      );
      if (this.#failure) throw this.#failure.cause;
      if (!this.#finished) throw endedEarly();
      await this.#takeModelOutputs(result);
    } finally {
      await speech.breakOff();
      await this.#spoken;
    }
  }

  /** Resolves once the parts that the stream has ready are recorded, and their texts are sent. */
  async caughtUp(): Promise<void> {
    let taking: unknown;
    do {
      await Promise.allSettled([(taking = this.#taking)]);
      await setImmediate();
    } while (taking !== this.#taking);
    await Promise.allSettled([this.#spoken]);
  }

  #take(part: Part): unknown {
    switch (part.type) {
      case 'tool-call':
        return this.#takeCall(part);
      case 'tool-approval-request':
        return part.isAutomatic ? undefined : this.#takeRequest(part);
      case 'tool-result':
      case 'tool-error':
      case 'tool-output-denied':
        return part.preliminary ? undefined : this.#takeResult(part);
      case 'start-step':
        // The agent has gone on by itself, from the results of a step that broke off.
        return (this.#failure = this.#content.parts.length > 0 ? this.#failure : undefined);
      case 'finish-step':
        return this.#endStep(part);
      case 'finish':
        return this.#finish();
      case 'error':
        // The reading goes on, since tools that are under way will still have results.
        return (this.#failure ??= { cause: streamError(part.error) });
      default:
        return this.#run.speech.write(this.#content.add(part));
    }
  }

  async #takeCall(part: Part): Promise<void> {
    const { type, toolCallId, toolName, providerExecuted, providerMetadata } = part;
    this.#content.add({ type, toolCallId, toolName, input: toJson(part.input), providerExecuted, providerMetadata });
    if (providerExecuted) return;
    const { record, window } = this.#run;
    const call = this.#addCall(part);
    await Promise.all([record.save(this.#step), record.toolRecord(call).begin(), window.keep(record.written)]);
    if (part.invalid) await record.toolRecord(call).end({ error: String(Object(part.error).message ?? part.error) });
  }

  #addCall({ toolCallId, toolName, input }: Part): StreamStep['calls'][number] {
    const number = Math.max(0, ...[...this.#run.record.calls, ...this.#step.calls].map((call) => call.number)) + 1;
    const call = { number, toolCallId: String(toolCallId), name: String(toolName), input: toJson(input) };
    if (this.#step.calls.push(call) === 1) this.#sendTexts(1, false);
    return call;
  }

  async #takeRequest({ type, approvalId, signature, toolCall }: Part): Promise<void> {
    const { record } = this.#run;
    const { toolCallId } = toolCall as Part;
    const begun = this.#step.calls.findLast((call) => call.toolCallId === toolCallId);
    if (begun) record.toolRecord(begun).retract();
    const call = begun ?? Object.assign(this.#addCall(toolCall as Part), { byProvider: true });
    call.request = { type, approvalId, toolCallId, signature };
    await record.save(this.#step);
  }

  async #takeResult(part: Part): Promise<void> {
    const { agent, call: agentCall, record } = this.#run;
    const { type, toolCallId, toolName, output, error, providerExecuted, providerMetadata } = part;
    if (providerExecuted && type !== 'tool-output-denied') {
      const result =
        type === 'tool-error' ? { type: 'error-json', value: toJson(error) } : { type: 'json', value: toJson(output) };
      this.#content.add({ type: 'tool-result', toolCallId, toolName, output: result, providerMetadata });
    }
    const call = record.unanswered.find((call) => call.toolCallId === toolCallId);
    if (!call) return;

    const tool = record.toolRecord(call);
    if (type === 'tool-result' && !call.byProvider) this.#returned.push(call);
    if (type === 'tool-result')
      await tool.end(await tool.returned(output, agent.tools?.[call.name] as AnyTool, part.input));
    else if (type === 'tool-output-denied') await tool.end({ error: 'This call was denied, so it was not done.' });
    else if (endsAttempt(agentCall, error)) throw error;
    else await tool.end(tool.threw(error));
    record.update();
  }

  async #endStep({ finishReason, rawFinishReason, usage }: Part): Promise<void> {
    const { call, record, window } = this.#run;
    const step = this.#step;
    // This is how the AI SDK ends a step whose provider hung up. A step that broke off is kept only for its calls.
    const spent = usage as Partial<Usage>;
    if (finishReason === 'other' && !rawFinishReason && !spent.outputTokens) this.#failure ??= { cause: endedEarly() };
    const key = record.entry(record.steps.length + Number(record.steps.at(-1) !== step)).key;
    noteStep(call, key, textOf(step.content), spent);
    if (this.#failure && step.calls.length === 0) return;

    step.ending = { finishReason: String(finishReason), paused: rawFinishReason === PAUSED };
    await Promise.all([record.save(step), step.ending.paused && window.keep(record.written)]);
    this.#sendTexts(2, isAnswer(step));
    this.#content = new StepContent();
    this.#step = { content: this.#content.parts, calls: [] };
    this.#textsSent = 0;
  }

  async #finish(): Promise<void> {
    const { record } = this.#run;
    const step = record.steps.at(-1);
    this.#finished = true;
    const waits = record.unanswered.some(({ request }) => request);
    if (!this.#failure && step?.calls.length && !waits) await record.save(Object.assign(step, { last: true }));
  }

  /** The stream has a tool's own result. What its `toModelOutput` made of that is only in the response. */
  async #takeModelOutputs(result: StreamResult): Promise<void> {
    const { record } = this.#run;
    if (this.#returned.length === 0) return;
    // All steps' messages are in the first of these in ai 7, and in the second in ai 6.
    const sdk = result as {
      responseMessages?: PromiseLike<Message[]>;
      response?: PromiseLike<{ messages: Message[] }>;
    };
    const messages = (await sdk.responseMessages) ?? (await sdk.response)?.messages ?? [];
    const parts = messages.flatMap(({ role, content }) => (role === 'tool' ? content : []));
    const results = parts.filter(({ output }) => output && !/^(error|execution)-/.test(String(Object(output).type)));
    for (const call of this.#returned) {
      const index = results.findIndex(({ toolCallId }) => toolCallId === call.toolCallId);
      const forModel = index === -1 ? null : withBase64(results.splice(index, 1)[0]?.output);
      const tool = record.toolRecord(call);
      if (forModel && !isDeepStrictEqual(forModel, tool.output)) await tool.end({ forModel });
    }
    record.update();
  }

  #sendTexts(count: number, isLast: boolean): void {
    const { record, speech } = this.#run;
    const step = this.#step;
    for (const text of textsOf(step).slice(this.#textsSent, count)) {
      const sending = speech.finish(text, isLast).then((isSaid) => isSaid && record.markSaid(step));
      this.#spoken = Promise.all([this.#spoken, sending]);
      this.#spoken.catch(() => {});
    }
    this.#textsSent = count;
  }
}

export function isAnswer({ calls, ending }: StreamStep): boolean {
  return calls.length === 0 && !ending?.paused;
}
