import { hash } from 'node:crypto';
import { ChatError } from '../../core/errors.js';
import { readFailure } from '../../core/failure.js';
import type { ConversationMessage, ModelMessages } from '../../core/run.js';
import { asHistory, hasReasoning, laterHalf, withoutReasoning } from '../../core/transcript.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import { ModelFiles, type ShownFiles, withFiles } from './model-files.js';

/** How often an agent that calls the model by itself may get further, and be refused again. */
const MOST_RESTARTS = 10;
/** Some provider packages refuse a file before they ask, and the AI SDK fetches some that a tool has given by address. */
const FILE_ERRORS = ['AI_UnsupportedFunctionalityError', 'AI_DownloadError'];

const digestOf = (message: ConversationMessage) => hash('sha1', JSON.stringify(message), 'base64');

/**
 * What a model is shown in front of the messages that it has written in this run.
 * A provider takes reasoning back only behind the prefix that it was written to. So once there is some, the prefix is
 * kept for the rest of the run, and if it has to change all the same, that reasoning is left out.
 */
export class Window {
  system: string | undefined;
  readonly #call: AgentCall;
  readonly #files: ModelFiles;
  #history: ConversationMessage[];
  /** The files that went with the latest call. */
  #shown: ShownFiles = new Map();
  /** The refs of the files that the provider has refused. */
  #withheld: string[] = [];
  /** The first of the written messages to go back with its reasoning. Unset if none so far may. */
  #reasoningFrom: number | undefined = 0;

  private constructor(call: AgentCall, system: string | undefined) {
    this.#call = call;
    this.#files = new ModelFiles(call);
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
    const turns = (await ctx.memory?.load({ withPrivate: true })) ?? [];
    const stored = turns.flatMap((turn) => asHistory(turn.messages));
    const known = new Map([...stored, ...ctx.history].map((message) => [digestOf(message), message]));
    const history = kept.history.flatMap((digest) => known.get(digest) ?? []);
    // An earlier run may have left its request to this one since.
    const left = turns.flatMap(({ unfinished, messages }) => (unfinished ? asHistory(messages).map(digestOf) : []));
    const lacksLeft = left.some((digest) => !kept.history.includes(digest));
    if (history.length < kept.history.length || lacksLeft) window.#reasoningFrom = undefined;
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

  /** The whole conversation as it is recorded, before its files are chosen. */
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
    const wholeHistory = this.#history.length;
    const chooseFiles = () => this.#files.choose(this.messages([]), written);
    this.#reasoningFrom ??= written.length;
    let files = await chooseFiles();
    let fileSets = setsToWithhold(files);

    for (let refusal: unknown, restarts = 0; ; ) {
      const { length } = written;
      try {
        const answer = await ask(this.#show(written, files));
        if (refusal) await this.#wentOn(refusal, wholeHistory);
        return answer;
      } catch (error) {
        if (!refusesFiles(error)) throw error;
        if (written.length > length) {
          // The provider took this request and refused a later one, to which a tool may have added files.
          if (++restarts > MOST_RESTARTS) throw error;
          if (refusal) await this.#wentOn(refusal, wholeHistory);
          files = await chooseFiles();
          fileSets = setsToWithhold(files);
        }
        refusal = error;
        const hadReasoning = hasReasoning(written.slice(this.#reasoningFrom));
        this.#reasoningFrom = written.length;
        if (hadReasoning && hasStatus(error, 400)) continue;
        this.#withheld = fileSets.shift() ?? [];
        if (this.#withheld.length > 0) continue;

        // It was not the files, or not they alone.
        if (this.#history.length === 0 || !hasStatus(error, 400, 413)) throw error;
        this.#history = laterHalf(this.#history);
        files = await chooseFiles();
        fileSets = [refsOf(files)];
      }
    }
  }

  #show(written: readonly ConversationMessage[], files: ShownFiles): ConversationMessage[] {
    const shown = new Map([...files].filter(([, { ref }]) => !this.#withheld.includes(ref)));
    // A file that a later one has pushed out changes the prefix.
    if ([...this.#shown.keys()].some((place) => !shown.has(place))) this.#reasoningFrom = written.length;
    this.#shown = shown;
    return withFiles(this.messages(written), shown);
  }

  /** Reports what had to go before the provider took a request. Files that alone were to blame go for good. */
  async #wentOn(refusal: unknown, wholeHistory: number): Promise<void> {
    const isCut = this.#history.length < wholeHistory;
    const some = this.#shown.size > 0 ? `${this.#withheld.length} of ` : '';
    const lacking = this.#withheld.length > 0 ? `without ${some}its files` : 'without its earlier reasoning';
    const how = isCut ? 'with less of its history' : lacking;
    this.#call.attempt.report(`was refused by the model, and went on ${how}`, refusal);
    if (!isCut) await this.#files.markRefused(this.#withheld.splice(0));
  }
}

/** Largest first. */
function refsOf(files: ShownFiles): string[] {
  return [...new Set([...files.values()].sort((a, b) => b.size - a.size).map(({ ref }) => ref))];
}

/** The sets of files to try without: each one alone, and then more and more of them. */
function setsToWithhold(files: ShownFiles): string[][] {
  const refs = refsOf(files);
  return [...refs.map((ref) => [ref]), ...refs.slice(1).map((_, index) => refs.slice(0, index + 2))];
}

function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return !(error instanceof ChatError) && statuses.includes(readFailure(error).status ?? 0);
}

/** Servers that take no images say so with all of these statuses. */
function refusesFiles(error: unknown): boolean {
  return hasStatus(error, 400, 404, 413, 415, 422) || FILE_ERRORS.includes(Object(error).name);
}
