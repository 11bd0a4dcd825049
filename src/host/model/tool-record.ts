import { toError, withoutCredentials } from '../../core/errors.js';
import { Interruption } from '../../core/failure.js';
import type { Json } from '../../core/messages.js';
import type { ConversationMessage } from '../../core/run.js';
import { NotApprovedError, requestApproval } from '../engine/approvals/request.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import { type Entry, type ToolOutcome } from '../engine/attempt/journal.js';
import { positions } from '../engine/attempt/positions.js';
import { StartMark } from '../engine/attempt/start-mark.js';
import { clip } from '../engine/attempt/timeline.js';
import { toJson, withBase64 } from './tool-json.js';
import type { AnyTool } from './tools.js';

/** `number` says which tool call it is in its run, from 1. */
export type ToolCall = { number: number; name: string; input: unknown; toolCallId: string };

const CUT_OFF = 'This call was cut off before it had a result. It may or may not have taken effect.';
const NOT_MADE = 'This call was held back, and was not made.';
const MEANWHILE =
  'The messages below came while you were waiting. Each is answered separately, but may change this request, so the other calls that you had planned were not made. Decide anew what is left to do.';
const UNSENT = 'A message that this call wanted to send to another chat was not approved, so it was not sent.';

/** What a run keeps of one tool call, whoever executes it: its approval, its start, its outcome and its place on the timeline. */
export class ToolRecord {
  readonly mark: StartMark;
  readonly asked: Entry<true>;
  readonly waited: Entry<true>;
  readonly #agentCall: AgentCall;
  readonly #call: ToolCall;
  readonly #tool: AnyTool | undefined;
  readonly #entry: Entry<ToolOutcome>;
  #denied = false;
  #hasBegun = false;

  constructor(agentCall: AgentCall, call: ToolCall, tool: AnyTool | undefined) {
    const { attempt, ctx } = agentCall;
    this.mark = new StartMark(attempt, positions.tool(ctx.runId, call.number, call.name), tool?.repeatable);
    this.#agentCall = agentCall;
    this.#call = call;
    this.#tool = tool;
    this.asked = this.#about('tool-asked');
    this.waited = this.#about('tool-waited');
    this.#entry = this.#about('tool');
  }

  get name(): string {
    return this.#call.name;
  }

  get outcome(): ToolOutcome | undefined {
    return this.#entry.read();
  }

  /** The result as the model is to get it. */
  get output(): Json | undefined {
    const output = this.outcome && toOutput(this.outcome);
    if (!output || !this.#agentCall.attempt.journal.entry('unsent', this.mark.position).read()) return output;
    const { type, value = null } = output;
    if (type === 'content' && Array.isArray(value)) return { type, value: [...value, { type: 'text', text: UNSENT }] };
    return { type: type.startsWith('error') ? 'error-json' : 'json', value: { result: value, note: UNSENT } };
  }

  /** The messages that the model is to get behind the results of this call's step. */
  get following(): ConversationMessage[] {
    if (!this.outcome) return [];
    const [meanwhile, brought] = [this.#about('meanwhile').read(), this.#about('brought').read()];
    const note = { role: 'user' as const, content: JSON.stringify({ note: MEANWHILE }) };
    return [...(brought?.messages ?? []), ...(meanwhile ? [note, ...meanwhile.messages] : [])];
  }

  /** Whether the sender wrote while the run waited at this call, so that the model has to decide anew on those after it. */
  get isOvertaken(): boolean {
    return this.#about('meanwhile').read() !== undefined;
  }

  /** Records what the sender wrote while the run waited, unless the model has got it behind an earlier call. */
  async catchUp(): Promise<void> {
    const { attempt, ctx } = this.#agentCall;
    // Each call has its own entry, so that a replay after a crash between the two writes finds the same.
    const caughtUp = (number: number) => attempt.journal.entry('caught-up', number);
    let unseen = (await ctx.memory?.overtaking) ?? [];
    for (let number = 1; number < this.#call.number && unseen.length > 0; number++)
      unseen = unseen.filter(({ seq }) => seq > (caughtUp(number).read() ?? 0));
    const last = unseen.at(-1);
    if (!last) return;
    ctx.addTaint(...unseen.flatMap(({ taint }) => taint));
    await this.#about('meanwhile').write({ messages: unseen.map(({ message }) => message), taint: [...attempt.taint] });
    await caughtUp(this.#call.number).write(last.seq);
  }

  async keepBrought(): Promise<void> {
    if (this.mark.brought.length > 0) await this.#about('brought').write({ messages: this.mark.brought });
  }

  /** Records that the call was not made, or not again. Only the timeline knows that a repeatable one has begun. */
  async skip(): Promise<void> {
    const { journal, timeline } = this.#agentCall.attempt;
    // A replay that found this, and not that the agent has been ended, would ask the model again.
    await journal.flushed();
    this.#denied = !(timeline.toJson() as { key?: string }[]).some(({ key }) => key === this.#entry.key);
    await this.end({ error: this.#denied ? NOT_MADE : CUT_OFF });
  }

  /** Takes up what earlier attempts have left. A call that began and has no result is not made again. */
  async recover(): Promise<void> {
    this.#agentCall.ctx.addTaint(...(this.#about('meanwhile').read()?.taint ?? []));
    // The attempt that made the call may have died before it stored its timeline.
    if (this.outcome || !this.mark.isSet) return this.#noteOutcome();
    await this.end({ error: CUT_OFF });
    this.#agentCall.attempt.report(
      `was cut off in tool "${this.#call.name}", which may or may not have taken effect. The model was told. Give the tool repeatable: true if it is safe to call again`,
    );
  }

  /** Asks the owner. Resolves to the input that they approved, or to what the model is to be told instead. */
  async requestApproval(): Promise<{ input: Json | undefined } | { error: string }> {
    const { attempt, ctx } = this.#agentCall;
    const { name, input } = this.#call;
    const effects = attempt.agentEffects;
    const body = `Agent "${ctx.agent}" wants to use the tool "${name}".`;
    const question = { title: 'Approval needed', body, tool: name, arguments: toJson(input) };
    try {
      const approved = await effects.start(() => requestApproval({ attempt, effects }, this.mark.position, question));
      effects.closed.throwIfAborted();
      return { input: approved };
    } catch (error) {
      if (!(error instanceof NotApprovedError)) throw error;
      this.#denied = true;
      return { error: error.message };
    }
  }

  /** Also stores the timeline, so that the call shows even if the process dies in it. */
  async begin(): Promise<void> {
    const { timeline, runtime, claim, agentEffects } = this.#agentCall.attempt;
    timeline.note(this.#event, this.#entry.key);
    this.#hasBegun = true;
    try {
      await runtime.store.saveTimeline(claim.id, timeline.toJson());
      await this.mark.set(agentEffects);
    } catch (error) {
      timeline.retract(this.#entry.key);
      throw error;
    }
  }

  /** Takes back a `begin`, for a call that turns out not to have been made. */
  async retract(): Promise<void> {
    if (!this.#hasBegun) return;
    this.#hasBegun = false;
    this.#agentCall.attempt.timeline.retract(this.#entry.key);
    await this.mark.clear();
    this.mark.end();
  }

  async end(outcome: ToolOutcome): Promise<void> {
    const writing = this.#entry.write(outcome);
    this.#noteOutcome();
    // Another process may have paused the chat meanwhile, and the model is called next.
    await Promise.all([writing, this.#agentCall.attempt.catchUp()]);
    this.mark.end();
  }

  async returned(output: unknown, input: unknown): Promise<void> {
    const { name, toolCallId } = this.#call;
    let outcome: ToolOutcome;
    try {
      outcome = this.#tool?.toModelOutput
        ? { forModel: withBase64(await this.#tool.toModelOutput({ toolCallId, input, output })) }
        : { output: toJson(output) };
    } catch (cause) {
      // Told that it failed, the model would do it again.
      this.#agentCall.attempt.report(`ran tool "${name}", but could not turn its result into JSON`, cause);
      outcome = { output: 'The tool ran, but its result cannot be shown.' };
    }
    await this.end(outcome);
  }

  threw(cause: unknown): Promise<void> {
    const { ctx } = this.#agentCall;
    const problem = `Agent "${ctx.agent}": tool "${this.#call.name}" threw, and the model was told.`;
    this.#denied = cause instanceof NotApprovedError;
    if (!this.#denied) ctx.report(new Error(problem, { cause }));
    return this.end({ error: withoutCredentials(typeof cause === 'string' ? cause : toError(cause).message) });
  }

  #about<Kind extends 'tool' | 'tool-asked' | 'tool-waited' | 'meanwhile' | 'brought'>(kind: Kind) {
    return this.#agentCall.attempt.journal.entry(kind, `${this.#call.number}-${this.#call.name}`);
  }

  #noteOutcome(): void {
    const { outcome } = this;
    if (!outcome) return;
    const result =
      'error' in outcome
        ? { error: clip(outcome.error), ...(this.#denied && { denied: true as const }) }
        : { output: asText('output' in outcome ? outcome.output : outcome.forModel) };
    this.#agentCall.attempt.timeline.noteResult({ ...this.#event, ...result }, this.#entry.key);
  }

  get #event() {
    return { type: 'tool' as const, name: this.#call.name, input: asText(this.#call.input) };
  }
}

/** Whether a tool threw because of the engine, which then ends the attempt. The model is told of anything else. */
export function endsAttempt({ attempt }: AgentCall, cause: unknown): boolean {
  const isNoticeFailure = cause !== undefined && cause === attempt.noticeFailure;
  return attempt.agentEffects.closed.aborted || cause instanceof Interruption || isNoticeFailure;
}

function toOutput(outcome: ToolOutcome): { type: string; value?: Json } {
  if ('forModel' in outcome) return outcome.forModel as { type: string };
  if ('error' in outcome) return { type: 'error-text', value: outcome.error };
  return { type: typeof outcome.output === 'string' ? 'text' : 'json', value: outcome.output };
}

function asText(value: unknown): string {
  return clip(JSON.stringify(toJson(value)));
}

/** Whether the calls of a step that come after these are not to be made. */
export function isPastCalls({ ended }: AgentCall['attempt'], earlier: ToolRecord[]): boolean {
  return ended.read() !== undefined || earlier.some(({ outcome, isOvertaken }) => outcome && isOvertaken);
}
