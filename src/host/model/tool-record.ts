import { toError } from '../../core/errors.js';
import { Interruption } from '../../core/failure.js';
import type { Json } from '../../core/messages.js';
import { NotApprovedError, requestApproval } from '../engine/approvals/request.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import { type Entry, type ToolOutcome } from '../engine/attempt/journal.js';
import { positions } from '../engine/attempt/positions.js';
import { clip } from '../engine/attempt/timeline.js';
import { toJson, withBase64 } from './tool-json.js';
import type { AnyTool } from './tools.js';

/** `number` says which tool call it is in its run, from 1. */
export type ToolCall = { number: number; name: string; input: unknown; toolCallId: string };

/** What a run keeps of one tool call, whoever executes it: its approval, its outcome and its place on the timeline. */
export class ToolRecord {
  readonly position: string;
  readonly #agentCall: AgentCall;
  readonly #call: ToolCall;
  readonly #entry: Entry<ToolOutcome>;
  #denied = false;

  constructor(agentCall: AgentCall, call: ToolCall) {
    this.position = positions.tool(agentCall.ctx.runId, call.number, call.name);
    this.#agentCall = agentCall;
    this.#call = call;
    this.#entry = agentCall.attempt.journal.entry('tool', `${call.number}-${call.name}`);
  }

  get outcome(): ToolOutcome | undefined {
    return this.#entry.read();
  }

  /** The result as the model is to get it. */
  get output(): Json | undefined {
    const { outcome } = this;
    if (!outcome) return undefined;
    if ('forModel' in outcome) return outcome.forModel;
    if ('error' in outcome) return { type: 'error-text', value: outcome.error };
    return { type: typeof outcome.output === 'string' ? 'text' : 'json', value: outcome.output };
  }

  /** Asks the owner. Resolves to the input that they approved, or to what the model is to be told instead. */
  async requestApproval(): Promise<{ input: Json | undefined } | { error: string }> {
    const { attempt, ctx } = this.#agentCall;
    const { name, input } = this.#call;
    const effects = attempt.agentEffects;
    const body = `Agent "${ctx.agent}" wants to use the tool "${name}".`;
    const question = { title: 'Approval needed', body, tool: name, arguments: toJson(input) };
    try {
      const approved = await effects.start(() => requestApproval({ attempt, effects }, this.position, question));
      effects.closed.throwIfAborted();
      return { input: approved };
    } catch (error) {
      if (!(error instanceof NotApprovedError)) throw error;
      this.#denied = true;
      return { error: error.message };
    }
  }

  /** Stores the timeline with this call on it, so that it shows even if the process dies in it. */
  begin(): Promise<void> {
    const { timeline, runtime, claim } = this.#agentCall.attempt;
    timeline.note(this.#event, this.#entry.key);
    return runtime.store.saveTimeline(claim.id, timeline.toJson());
  }

  /** For a call that turns out not to have begun. */
  retract(): void {
    this.#agentCall.attempt.timeline.retract(this.#entry.key);
  }

  async end(outcome: ToolOutcome): Promise<void> {
    const writing = this.#entry.write(outcome);
    this.noteOutcome();
    await writing;
  }

  /** A replay calls it too, since the attempt that made the call may have died before it stored its timeline. */
  noteOutcome(): void {
    const { outcome } = this;
    if (!outcome) return;
    const result =
      'error' in outcome
        ? { error: clip(outcome.error), ...(this.#denied && { denied: true as const }) }
        : { output: asText('output' in outcome ? outcome.output : outcome.forModel) };
    this.#agentCall.attempt.timeline.noteResult({ ...this.#event, ...result }, this.#entry.key);
  }

  /** The outcome of a call that returned `output`. */
  async returned(output: unknown, tool: AnyTool | undefined, input = this.#call.input): Promise<ToolOutcome> {
    const { name, toolCallId } = this.#call;
    try {
      if (!tool?.toModelOutput) return { output: toJson(output) };
      return { forModel: withBase64(await tool.toModelOutput({ toolCallId, input, output })) };
    } catch (cause) {
      // Told that it failed, the model would do it again.
      this.#agentCall.attempt.report(`ran tool "${name}", but could not turn its result into JSON`, cause);
      return { output: 'The tool ran, but its result cannot be shown.' };
    }
  }

  /** The outcome of a call that threw. */
  threw(cause: unknown): ToolOutcome {
    const { ctx } = this.#agentCall;
    this.#denied = cause instanceof NotApprovedError;
    if (!this.#denied) {
      ctx.report(
        new Error(`Agent "${ctx.agent}": tool "${this.#call.name}" threw, and the model was told.`, { cause }),
      );
    }
    return { error: typeof cause === 'string' ? cause : toError(cause).message };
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

function asText(value: unknown): string {
  return clip(JSON.stringify(toJson(value)));
}
