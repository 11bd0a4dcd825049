import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import type { ChatPayload } from '../../../core/messages.js';
import { checkOptions, functionSchema } from '../../../core/options.js';
import type { ExecutionState } from '../../../core/run.js';
import type { SharedExecutionContext } from '../../../pipeline/execution-rules.js';
import { isSoundRequest } from '../damage.js';
import { temporaryUpdates } from '../replies/temporary.js';
import { findChannel } from '../runtime.js';
import type { Attempt } from './attempt.js';
import { StoredMemory } from './memory.js';
import { userMessage } from './prompt.js';

const LATER_RUNS = 20;

export type AttemptContext = SharedExecutionContext & { readonly memory?: StoredMemory };

/** The members that follow the attempt. They are a class's, since getters make an object literal slow. */
class AttemptState {
  readonly #attempt: Attempt;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  get halted() {
    return this.#attempt.halted;
  }

  get taint(): readonly string[] {
    return [...this.#attempt.taint];
  }

  get signal(): AbortSignal {
    return this.#attempt.agentEffects.closed.signal;
  }
}

/** The execution context of one attempt. No method uses `this`, so steps can destructure it. */
export function attemptContext(attempt: Attempt, runAgent: () => Promise<void>): AttemptContext {
  const { runtime, claim } = attempt;
  const { request } = claim;
  const { store, clock, values, report } = runtime;
  const fields: Omit<AttemptContext, keyof AttemptState> = {
    stack: 'execution',
    runId: claim.id,
    agent: request.agent,
    input: request.input,
    addressing: request.addressing,
    invoker: request.invoker,
    meta: request.meta ?? {},
    attempt: attempt.number,
    receivedAt: claim.createdAt,
    isAnswer: attempt.isAnswer,
    memory: request.conversation && new StoredMemory(attempt),
    history: [],
    prompt: userMessage(request),
    answer: [],
    state: {} as ExecutionState,
    clock,
    values,
    report,
    runAgent,
    addTaint: (...sources) => attempt.addTaint(sources),
    willRetry: (error) => attempt.willRetry(error),
    outageMs: (error) => runtime.retries.judge(attempt, error).outageMs,

    async readFile(ref) {
      const messages = [userMessage(request), ...attempt.journal.answers, ...ctx.history];
      const known = messages.some(({ files }) => files?.some((file) => file.ref === ref));
      if (!known) throw new ValidationError('readFile: neither this run nor its history has such a file in the store.');
      const data = await store.getFile(ref as string);
      if (!data) throw new ValidationError('readFile: the file has been pruned or erased, along with its run.');
      return data;
    },
    aroundTool(middleware) {
      checkOptions('aroundTool', functionSchema, middleware);
      attempt.aroundTool.push(middleware);
    },
    endAgent(reason) {
      checkOptions('endAgent', z.string().min(1), reason);
      ctx.skipped = reason;
      // The attempt waits for the write before it ends.
      attempt.ended.write(reason).catch(() => {});
    },
    showTemporary(text) {
      checkOptions('showTemporary', z.string(), text);
      if (text.trim()) (attempt.temporary ??= temporaryUpdates(attempt))?.offer(text);
    },
    async laterRuns({ own } = {}) {
      const queued = await store.laterRuns(claim, LATER_RUNS, own ? request : undefined);
      const later = queued.filter(({ request }) => isSoundRequest(request));
      const chats = new Set(later.map(({ request }) => request.address));
      if (!claim.mayAnswer) chats.delete(request.address);
      const answers = await Promise.all([...chats].map((address) => store.answersIn(address)));
      return later
        .filter(({ id }) => !answers.some((inChat) => inChat.has(id)))
        .map(({ id, createdAt, request }) => ({ runId: id, receivedAt: createdAt, input: request.input }));
    },
    async threadMessages(limit) {
      const before = sourceMessageId(request.input);
      if (!before) return [];
      return findChannel(runtime, request.channel).actionsAt(request.address)?.threadMessages(before, limit) ?? [];
    },
  };
  const ctx: AttemptContext = Object.assign(new AttemptState(attempt), fields);
  return ctx;
}

/** The id of the platform's message behind a run: for a click or a reaction, the one that it is on. A command or a trigger has none. */
export function sourceMessageId({ interaction, message }: ChatPayload): string | undefined {
  if (interaction?.type === 'action' || interaction?.type === 'reaction') return interaction.messageId;
  return interaction?.type === 'command' ? undefined : message.id || undefined;
}
