import { ValidationError } from '../../core/errors.js';
import type { Json } from '../../core/messages.js';
import type { ConversationMessage } from '../../core/run.js';
import { withoutText } from '../../core/transcript.js';
import type { StreamAgent } from '../engine/agent.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import type { StreamCall as Call, Part, StreamStep } from '../engine/attempt/journal.js';
import { toJson, withDates } from './tool-json.js';
import { isPastCalls, ToolRecord } from './tool-record.js';
import type { AnyTool } from './tools.js';

/** What an agent with `stream` has done in a run, in all its attempts, and the messages that say so. */
export class StreamRecord {
  readonly steps: StreamStep[] = [];
  /** What the agent is handed. It is brought up to date in place. */
  readonly written: ConversationMessage[] = [];
  /** The answers to the requests that the AI SDK has yet to act on. */
  readonly answers = new Map<Call, boolean>();
  readonly #agent: StreamAgent;
  readonly #call: AgentCall;
  readonly #before: ConversationMessage[];
  readonly #said = new Set<StreamStep>();
  readonly #toolRecords = new Map<Call, ToolRecord>();

  constructor(agent: StreamAgent, call: AgentCall) {
    this.#agent = agent;
    this.#call = call;
    this.#before = call.ctx.answer;
    for (let step = this.entry(1).read(); step; step = this.entry(this.steps.length + 1).read()) {
      this.steps.push(structuredClone(step));
    }
  }

  get calls(): Call[] {
    return this.steps.flatMap(({ calls }) => calls);
  }

  get unanswered(): Call[] {
    return this.calls.filter((call) => !this.toolRecord(call).outcome);
  }

  entry(number = this.steps.length) {
    return this.#call.attempt.journal.entry('stream', number);
  }

  toolRecord(call: Call): ToolRecord {
    const tool = this.#agent.tools?.[call.name] as AnyTool | undefined;
    const record = this.#toolRecords.get(call) ?? new ToolRecord(this.#call, call, tool);
    this.#toolRecords.set(call, record);
    return record;
  }

  async recover(): Promise<void> {
    for (const call of this.calls) await this.toolRecord(call).recover();
    this.update();
  }

  /** Records a step as it stands. */
  async save(step = this.steps.at(-1) as StreamStep): Promise<void> {
    if (!this.steps.includes(step)) this.steps.push(step);
    this.update();
    await this.entry(this.steps.indexOf(step) + 1).write(toJson(step) as StreamStep);
  }

  /** Forgets the calls that were not made and cannot be resumed, so that the model may ask again, and a step of which nothing is left. */
  async dropUnmade(): Promise<void> {
    const step = this.steps.at(-1);
    const unmade = this.unanswered.filter(({ request }) => !request);
    if (!step || step.last || unmade.length === 0) return;
    step.calls = step.calls.filter((call) => !unmade.includes(call));
    step.content = step.content.filter((part) => !unmade.some(({ toolCallId }) => toolCallId === part.toolCallId));
    if (step.calls.length > 0) return this.save(step);
    await this.entry().write(null);
    this.steps.pop();
  }

  /** Closes the last step's open calls, if they are not to be made. */
  async skipPastCalls(): Promise<void> {
    const records = this.steps.at(-1)?.calls.map((call) => this.toolRecord(call)) ?? [];
    if (!isPastCalls(this.#call.attempt, records)) return;
    for (const record of records) if (!record.outcome) await record.skip();
    this.update();
  }

  markSaid(step: StreamStep): void {
    this.#said.add(step);
    this.update();
  }

  /** Rewrites `written`, and `ctx.answer`, which lacks the texts that were not sent. */
  update(): void {
    const answer = [...this.#before];
    this.written.splice(0, Infinity, ...this.#before);
    for (const step of this.steps) {
      const messages = this.#messagesOf(step);
      this.written.push(...messages);
      answer.push(...(this.#said.has(step) ? messages : withoutText(messages)));
    }
    this.#call.ctx.answer = answer;
  }

  /**
   * Adds the answered requests to messages that have been repaired, in place of the results that their calls lack.
   * The AI SDK acts on the answers that it finds in the last message.
   */
  withAnswers(messages: ConversationMessage[]): ConversationMessage[] {
    const answered = [...this.answers].filter(([call]) => !this.toolRecord(call).outcome);
    if (answered.length === 0) return messages;
    const ids = this.steps.at(-1)?.calls.map(({ toolCallId }) => toolCallId) ?? [];
    if (new Set(ids).size < ids.length) {
      throw new ValidationError('The model gave two tool calls one id, so the approval of one could run the other.');
    }
    const at = messages.findLastIndex(({ role }) => role === 'assistant');
    const [asking, results] = messages.slice(at).map(({ content }) => content as Part[]);
    const responses = answered.map(([{ request, byProvider }, approved]) => ({
      type: 'tool-approval-response',
      approvalId: request?.approvalId,
      approved,
      providerExecuted: byProvider,
    }));
    const others = results?.filter((part) => !answered.some(([call]) => call.toolCallId === part.toolCallId)) ?? [];
    // The AI SDK parses the model's arguments again, and compares.
    const calls = asking?.map((part) => {
      const [call] = answered.find(([{ toolCallId }]) => toolCallId === part.toolCallId) ?? [];
      return call && part.type === 'tool-call' ? { ...part, input: withDates(call) } : part;
    });
    return [
      ...messages.slice(0, at),
      { role: 'assistant', content: [...(calls ?? []), ...answered.map(([call]) => call.request)] as Json[] },
      { role: 'tool', content: [...others, ...responses] as Json[] },
    ];
  }

  #messagesOf({ content, calls }: StreamStep): ConversationMessage[] {
    const parts = content.filter(({ type }) => type !== 'source');
    const results = calls.flatMap((call) => {
      const { output } = this.toolRecord(call);
      const { toolCallId, name: toolName, byProvider } = call;
      return output === undefined || byProvider ? [] : { type: 'tool-result', toolCallId, toolName, output };
    });
    return [
      { role: 'assistant', content: parts.map(asPrompt) as Json[] },
      ...(results.length > 0 ? [{ role: 'tool' as const, content: results }] : []),
      ...(results.length < calls.filter(({ byProvider }) => !byProvider).length
        ? []
        : calls.flatMap((call) => this.toolRecord(call).following)),
    ];
  }
}

/** A provider gets its metadata back as options. */
function asPrompt({ providerMetadata, ...part }: Part): Part {
  return providerMetadata ? { ...part, providerOptions: providerMetadata } : part;
}
