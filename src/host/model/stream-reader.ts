import { EventEmitter, once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import type { Usage } from '../../pipeline/execution-context.js';
import type { StreamAgent, StreamResult } from '../engine/agent.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import type { Part, StreamCall, StreamStep } from '../engine/attempt/journal.js';
import type { Outbox } from '../engine/replies/outbox.js';
import { CUT_SHORT, INTERRUPTED, noteStep, PAUSED } from './ending.js';
import { endedEarly, readParts, streamError } from './model-stream.js';
import { isSurelyWrapped, noteBypass } from './public-tools.js';
import type { Speech } from './speech.js';
import { StepContent, textOf } from './step-content.js';
import { correctSteps } from './stream-corrections.js';
import type { StreamRecord } from './stream-record.js';
import { datesIn, toJson } from './tool-json.js';
import { endsAttempt } from './tool-record.js';
import type { Window } from './window.js';

/** What the readers of one attempt share. */
export interface Streaming {
  agent: StreamAgent;
  call: AgentCall;
  record: StreamRecord;
  outbox: Outbox;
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

/** Reads one `fullStream` to its end. It records each step and sends its texts, and records the calls of the agent's own tools. */
export class StreamReader {
  hasBegun = false;
  /** Whether the stream has come to its end with nothing under way. */
  hasEnded = false;
  /** Ends the reading at once. */
  fail: (cause: unknown) => void = () => {};
  readonly #failed = new Promise((_, reject) => (this.fail = reject));
  readonly #run: Streaming;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #taken = new Set<StreamCall>();
  readonly #steps: StreamStep[] = [];
  /** Settles when the texts that have ended are sent. The reading does not wait for that. */
  #spoken: Promise<unknown> = Promise.resolve();
  #taking: unknown;
  #caughtUp: Promise<unknown> = Promise.resolve();
  #content = new StepContent();
  #step: StreamStep = { content: this.#content.parts, calls: [] };
  #textsSent = 0;
  readonly #returned: StreamCall[] = [];
  #failure: { cause: unknown } | undefined;
  #ending: 'finish' | 'abort' | undefined;

  constructor(run: Streaming) {
    this.#run = run;
    this.#failed.catch(() => {});
  }

  async read(result: StreamResult): Promise<void> {
    const { agent, call, record, speech } = this.#run;
    const { clock, signal } = call.ctx;
    const limits = { clock, signal, stallMs: agent.stallMs };
    let isOver = false;
    this.hasBegun = true;
    try {
      await Promise.race([
        this.#failed,
        readParts(result.fullStream, limits, (part) => isOver || (this.#taking = this.#take(part))),
      ]);
      this.hasEnded = this.#ending !== 'abort';
      if (this.#ending !== 'finish') this.#failure ??= { cause: endedEarly() };
      // The result of a stream that has failed may reject.
      const hasChanged = await correctSteps(result, record, this.#steps, this.#returned).catch((cause: unknown) => {
        this.#failure ??= { cause };
      });
      if (this.#failure) throw this.#failure.cause;
      if (hasChanged) await speech.breakOff();
      const step = this.#step;
      if (step.calls.length > 0 && !record.unanswered.some(({ request }) => request)) step.last = true;
      await this.#closeStep();
    } finally {
      // After `fail` the stream may go on.
      isOver = true;
      await speech.breakOff();
      await this.#spoken;
    }
  }

  /** Resolves to a call once it has been read, and leaves its recording to the caller. */
  async take(name: string, toolCallId: string): Promise<StreamCall> {
    for (; ; await once(this.#events, 'call')) {
      const call = this.ownCalls.find((call) => call.name === name && call.toolCallId === toolCallId);
      if (call && this.#taken.add(call)) return call;
    }
  }

  /** The calls with no result that no wrapped tool has taken. */
  get ownCalls(): StreamCall[] {
    return this.#run.record.unanswered.filter((call) => !this.#taken.has(call));
  }

  /** A tool starts before its call has been read, and must not overtake the text in front of that. This waits for both. */
  caughtUp(): Promise<unknown> {
    return (this.#caughtUp = this.#caughtUp.then(async () => {
      let taking: unknown;
      do {
        await Promise.allSettled([(taking = this.#taking)]);
        await setImmediate();
      } while (taking !== this.#taking);
      await Promise.allSettled([this.#spoken]);
    }));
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
        // The agent may have gone on by itself, from the results of a step that broke off.
        if (this.#step.ending) this.#failure = undefined;
        return this.#closeStep();
      case 'finish-step':
        return this.#endStep(part);
      case 'finish':
      case 'abort':
        return (this.#ending = part.type);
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
    const { agent, record, window } = this.#run;
    const call = this.#addCall(part);
    const made = record.toolRecord(call);
    const isWrapped = !part.invalid && isSurelyWrapped(agent, call.name);
    // A wrapped tool saves the step before it runs, once for all its calls.
    if (!isWrapped || call === this.#step.calls[0]) {
      const isOwn = !isWrapped && !part.invalid;
      await Promise.all([record.save(this.#step), isOwn && made.begin(), window.keep(record.written)]);
    }
    if (part.invalid) await made.end({ error: String(Object(part.error).message ?? part.error) });
    this.#events.emit('call');
  }

  #addCall({ toolCallId, toolName, input }: Part): StreamCall {
    const number = Math.max(0, ...[...this.#run.record.calls, ...this.#step.calls].map((call) => call.number)) + 1;
    const call = { number, toolCallId: String(toolCallId), name: String(toolName), input: toJson(input) };
    if (this.#step.calls.push(call) === 1) this.#sendTexts(1, false);
    return call;
  }

  async #takeRequest({ type, approvalId, signature, toolCall }: Part): Promise<void> {
    const { toolCallId, input } = toolCall as Part;
    const begun = this.#step.calls.findLast((call) => call.toolCallId === toolCallId);
    const call = begun ?? Object.assign(this.#addCall(toolCall as Part), { byProvider: true });
    call.request ??= { type, approvalId, toolCallId, signature };
    call.dates = datesIn(input);
    await this.#run.record.toolRecord(call).retract();
  }

  async #takeResult(part: Part): Promise<void> {
    const { agent, call: agentCall, record } = this.#run;
    const { type, toolCallId, toolName, output, error, providerExecuted, providerMetadata } = part;
    if (providerExecuted && type !== 'tool-output-denied') {
      const result =
        type === 'tool-error' ? { type: 'error-json', value: toJson(error) } : { type: 'json', value: toJson(output) };
      this.#content.add({ type: 'tool-result', toolCallId, toolName, output: result, providerMetadata });
    }
    const call = this.ownCalls.find((call) => call.toolCallId === toolCallId);
    if (!call) return;

    const tool = record.toolRecord(call);
    if (type === 'tool-result' && !call.byProvider) this.#returned.push(call);
    if (type === 'tool-result') await tool.returned(output, part.input);
    else if (type === 'tool-output-denied') await tool.end({ error: 'This call was denied, so it was not done.' });
    else if (endsAttempt(agentCall, error)) throw error;
    else await tool.threw(error);
    record.update();
    const hasRun = type === 'tool-result' || (type === 'tool-error' && !String(Object(error).name).startsWith('AI_'));
    if (hasRun && isSurelyWrapped(agent, call.name)) throw noteBypass(agent, call.name);
  }

  async #endStep({ finishReason, rawFinishReason, usage }: Part): Promise<void> {
    const { call, record, outbox } = this.#run;
    const step = this.#step;
    const spent = usage as Partial<Usage>;
    // This is how ai 7 and ai 6 end a step whose provider hung up. A step that broke off is kept only for its calls.
    if (finishReason === INTERRUPTED || (finishReason === 'other' && !rawFinishReason && !spent.outputTokens))
      this.#failure ??= { cause: endedEarly() };
    const key = record.entry(record.steps.length + Number(record.steps.at(-1) !== step)).key;
    noteStep(call, key, textOf(step.content), spent);
    this.#steps.push(step);
    if (this.#failure && step.calls.length === 0) return;

    step.ending = { finishReason: String(finishReason), paused: rawFinishReason === PAUSED };
    if (CUT_SHORT[step.ending.finishReason]) for (const unmade of step.calls) unmade.request = undefined;
    if (outbox.isOwing) await outbox.askOwner();
  }

  /** Records a step that has ended, and sends the rest of its text. */
  async #closeStep(): Promise<void> {
    const { record, window } = this.#run;
    const step = this.#step;
    if (!step.ending) return;
    await Promise.all([record.save(step), step.ending.paused && window.keep(record.written)]);
    this.#sendTexts(2, isAnswer(step));
    this.#content = new StepContent();
    this.#step = { content: this.#content.parts, calls: [] };
    this.#textsSent = 0;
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
