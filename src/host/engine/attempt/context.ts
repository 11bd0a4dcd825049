import type { Clock } from '../../../core/clock.js';
import { ValidationError } from '../../../core/errors.js';
import type { ChatPayload, Json, ThreadMessage } from '../../../core/messages.js';
import type { ConversationMessage, ExecutionState, Meta } from '../../../core/run.js';
import type { Values } from '../../../core/values.js';
import type { LaterRun, Usage } from '../../../pipeline/execution-context.js';
import type { SharedExecutionContext } from '../../../pipeline/execution-rules.js';
import { isSoundRequest } from '../damage.js';
import { findChannel } from '../runtime.js';
import type { Attempt } from './attempt.js';
import { StoredMemory } from './memory.js';
import { userMessage } from './prompt.js';

const LATER_RUNS = 20;

/** The execution context of one attempt. Its methods are bound, so that steps can destructure it. */
export class AttemptContext implements SharedExecutionContext {
  readonly stack = 'execution';
  readonly runId: string;
  readonly agent: string;
  readonly input: ChatPayload;
  readonly invoker?: Json;
  readonly meta: Meta;
  readonly attempt: number;
  readonly receivedAt: number;
  readonly memory?: StoredMemory;
  readonly clock: Clock;
  readonly runAgent: () => Promise<void>;
  readonly values: Values;
  readonly report: (error: Error) => void;
  history: ConversationMessage[] = [];
  prompt: ConversationMessage;
  answer: ConversationMessage[] = [];
  state = {} as ExecutionState;
  usage?: Usage;
  skipped?: string;
  readonly #attempt: Attempt;

  constructor(attempt: Attempt, runAgent: () => Promise<void>) {
    const { id, request, createdAt } = attempt.claim;
    this.#attempt = attempt;
    this.runId = id;
    this.agent = request.agent;
    this.input = request.input;
    this.invoker = request.invoker;
    this.meta = request.meta ?? {};
    this.prompt = userMessage(request);
    this.attempt = attempt.number;
    this.receivedAt = createdAt;
    this.memory = request.conversation && new StoredMemory(attempt, request.conversation);
    this.runAgent = runAgent;
    this.clock = attempt.runtime.clock;
    this.report = attempt.runtime.report;
    this.values = attempt.runtime.values;
  }

  get taint(): string[] {
    return [...this.#attempt.taint];
  }

  get signal(): AbortSignal {
    return this.#attempt.agentEffects.closed;
  }

  get halted(): Attempt['halted'] {
    return this.#attempt.halted;
  }

  readonly willRetry = (error: unknown): boolean => this.#attempt.willRetry(error);

  readonly outageMs = (error: unknown): number | undefined =>
    this.#attempt.runtime.retries.judge(this.#attempt, error).outageMs;

  readonly readFile = async (ref: Json): Promise<Uint8Array> => {
    const { runtime, claim } = this.#attempt;
    const known = [userMessage(claim.request), ...this.history].some(({ files }) =>
      files?.some((file) => file.ref === ref),
    );
    if (!known) throw new ValidationError('readFile: neither this run nor its history has such a file in the store.');
    const data = await runtime.store.getFile(ref as string);
    if (!data) throw new ValidationError('readFile: the file has been pruned or erased, along with its run.');
    return data;
  };

  readonly laterRuns = async (): Promise<LaterRun[]> => {
    const runs = await this.#attempt.runtime.store.laterRuns(this.runId, LATER_RUNS);
    return runs.flatMap(({ id, createdAt, request }) =>
      isSoundRequest(request) ? { runId: id, receivedAt: createdAt, input: request.input } : [],
    );
  };

  readonly threadMessages = async (limit: number): Promise<ThreadMessage[]> => {
    const { runtime, claim } = this.#attempt;
    const { channel, address, input } = claim.request;
    const before = sourceMessageId(input);
    if (!before) return [];
    return (await findChannel(runtime, channel).gesturesAt(address)?.threadMessages(before, limit)) ?? [];
  };

  readonly addTaint = (...sources: string[]): void => {
    const { taint } = this.#attempt;
    for (const source of sources) if (!taint.includes(source)) taint.push(source);
  };
}

/** The id of the platform's message behind a run: for a click, the one with the button. A command or a trigger has none. */
export function sourceMessageId({ interaction, message }: ChatPayload): string | undefined {
  if (interaction?.type === 'action') return interaction.messageId;
  return interaction?.type === 'command' ? undefined : message.id || undefined;
}
