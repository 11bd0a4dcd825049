import { ChatError } from '../../core/errors.js';
import { readFailure } from '../../core/failure.js';
import type { ConversationMessage } from '../../core/run.js';
import { laterHalf } from '../../core/transcript.js';
import type { AgentCall } from '../engine/attempt/agent-code.js';
import { filesToShow, withFiles } from './model-files.js';

/** What a model is shown in one attempt. It shrinks until the provider takes it. */
export class Window {
  readonly #call: AgentCall;
  #history: ConversationMessage[];
  #showsFiles = true;

  constructor(call: AgentCall) {
    this.#call = call;
    this.#history = call.ctx.history;
  }

  get messages(): ConversationMessage[] {
    const { prompt, answer } = this.#call.ctx;
    return [...this.#history, prompt, ...answer];
  }

  /** Providers word a refusal in many ways, so any is tried again: with less history, down to none, and without files. */
  async fit<T>(ask: (messages: ConversationMessage[]) => Promise<T>): Promise<T> {
    const { attempt, ctx } = this.#call;
    for (let refusal: unknown; ; ) {
      const { messages } = this;
      const shown = filesToShow(this.#showsFiles ? messages : []);
      try {
        const answer = await ask(await withFiles(messages, shown, ctx.readFile));
        if (refusal) {
          const lacking = this.#history.length < ctx.history.length ? 'with less of its history' : 'without its files';
          attempt.report(`was refused by the model, and went on ${lacking}`, refusal);
        }
        return answer;
      } catch (error) {
        if (shown.size > 0 && refusesFiles(error)) this.#showsFiles = false;
        else if (this.#history.length > 0 && hasStatus(error, 400, 413)) {
          this.#history = laterHalf(this.#history);
          // It was not the files, or not they alone.
          this.#showsFiles = true;
        } else throw error;
        refusal = error;
      }
    }
  }
}

function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return !(error instanceof ChatError) && statuses.includes(readFailure(error).status ?? 0);
}

/** Servers that take no images say so with all of these, and some provider packages refuse before they ask. */
function refusesFiles(error: unknown): boolean {
  return hasStatus(error, 400, 404, 413, 415, 422) || Object(error).name === 'AI_UnsupportedFunctionalityError';
}
