import { hash } from 'node:crypto';
import { ChatError } from '../../core/errors.js';
import { readFailure } from '../../core/failure.js';
import type { ConversationMessage, ModelMessages } from '../../core/run.js';
import { asHistory, hasReasoning, laterHalf, withoutReasoning } from '../../core/transcript.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import { filesToShow, markRefused, type ShownFiles, withFiles } from './model-files.js';

const digestOf = (message: ConversationMessage) => hash('sha1', JSON.stringify(message), 'base64');

/**
 * What a model is shown in front of the messages that it has written in this run.
 * A provider takes reasoning back only behind the prefix that it was written to. So once there is some, the prefix is
 * kept for the rest of the run, and if it has to change all the same, that reasoning is left out.
 */
export class Window {
  system: string | undefined;
  readonly #call: AgentCall;
  #history: ConversationMessage[];
  /** The refs of the files that the provider has refused. */
  #withheld: string[] = [];
  /** The first of the written messages to go back with its reasoning. Unset if none so far may. */
  #reasoningFrom: number | undefined = 0;

  private constructor(call: AgentCall, system: string | undefined) {
    this.#call = call;
    this.#history = call.ctx.history;
    this.system = system;
  }

  /** The window that an earlier attempt has kept, or else one with the history and the instructions of now. */
  static async open(call: AgentCall, system?: string): Promise<Window> {
    const { attempt, ctx } = call;
    const window = new Window(call, system);
    const kept = attempt.journal.entry('prefix').read();
    if (!kept) return window;

    // The record has no copy of the history, so that an erasure reaches it. Its turns may have left the window since.
    const stored = ((await ctx.memory?.load()) ?? []).flatMap((turn) => asHistory(turn.messages));
    const known = new Map([...stored, ...ctx.history].map((message) => [digestOf(message), message]));
    const history = kept.history.flatMap((digest) => known.get(digest) ?? []);
    if (history.length < kept.history.length) window.#reasoningFrom = undefined;
    else {
      [window.system, window.#reasoningFrom] = [kept.system, kept.reasoningFrom];
      window.#history = ctx.history = history as ModelMessages;
      ctx.addTaint(...kept.taint);
    }
    return window;
  }

  /** Records the prefix, if reasoning has come to depend on it. */
  async keep(written: readonly ConversationMessage[]): Promise<void> {
    const { journal, taint } = this.#call.attempt;
    const reasoningFrom = this.#reasoningFrom;
    if (reasoningFrom === undefined || !hasReasoning(written.slice(reasoningFrom))) return;
    const prefix = { system: this.system, history: this.#history.map(digestOf), taint: [...taint], reasoningFrom };
    if (JSON.stringify(prefix) !== JSON.stringify(journal.entry('prefix').read()))
      await journal.entry('prefix').write(prefix);
  }

  /** The whole conversation, with no file's content. */
  messages(written: readonly ConversationMessage[]): ConversationMessage[] {
    const from = this.#reasoningFrom ?? written.length;
    return [
      ...this.#history,
      this.#call.ctx.prompt,
      ...withoutReasoning(written.slice(0, from)),
      ...written.slice(from),
    ];
  }

  /**
   * Providers word a refusal in many ways, so after any it asks again: without reasoning, without some files, and with
   * less history, down to none. `ask` may add to `written` before it is refused.
   */
  async fit<T>(
    written: readonly ConversationMessage[],
    ask: (messages: ConversationMessage[]) => Promise<T>,
  ): Promise<T> {
    const { attempt, ctx } = this.#call;
    const wholeHistory = this.#history.length;
    this.#reasoningFrom ??= written.length;
    let files = await filesToShow(ctx, this.messages([]));
    let fileSets = setsToWithhold(files);

    for (let refusal: unknown; ; ) {
      try {
        const shown = new Map([...files].filter(([ref]) => !this.#withheld.includes(ref)));
        const answer = await ask(withFiles(this.messages(written), shown));
        if (!refusal) return answer;
        const isCut = this.#history.length < wholeHistory;
        const some = shown.size > 0 ? `${this.#withheld.length} of ` : '';
        const lacking = this.#withheld.length > 0 ? `without ${some}its files` : 'without its earlier reasoning';
        attempt.report(
          `was refused by the model, and went on ${isCut ? 'with less of its history' : lacking}`,
          refusal,
        );
        if (!isCut) await markRefused(ctx, this.#withheld, attempt.runtime.retentionMs);
        return answer;
      } catch (error) {
        if (!refusesFiles(error)) throw error;
        refusal = error;
        const hadReasoning = hasReasoning(written.slice(this.#reasoningFrom));
        this.#reasoningFrom = written.length;
        if (hadReasoning && hasStatus(error, 400)) continue;
        this.#withheld = fileSets.shift() ?? [];
        if (this.#withheld.length > 0) continue;

        // It was not the files, or not they alone.
        if (this.#history.length === 0 || !hasStatus(error, 400, 413)) throw error;
        this.#history = laterHalf(this.#history);
        files = await filesToShow(ctx, this.messages([]));
        fileSets = [[...files.keys()]];
      }
    }
  }
}

/** The sets of files to try without: each one alone, and then more and more of them. The largest come first. */
function setsToWithhold(files: ShownFiles): string[][] {
  const refs = [...files].sort(([, a], [, b]) => b.length - a.length).map(([ref]) => ref);
  return [...refs.map((ref) => [ref]), ...refs.slice(1).map((_, index) => refs.slice(0, index + 2))];
}

function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return !(error instanceof ChatError) && statuses.includes(readFailure(error).status ?? 0);
}

/** Servers that take no images say so with all of these, and some provider packages refuse before they ask. */
function refusesFiles(error: unknown): boolean {
  return hasStatus(error, 400, 404, 413, 415, 422) || Object(error).name === 'AI_UnsupportedFunctionalityError';
}
