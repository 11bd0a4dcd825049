import type { Clock } from '../../../core/clock.js';
import { ValidationError } from '../../../core/errors.js';
import type { ChatPayload, Json, ThreadMessage } from '../../../core/messages.js';
import type { ConversationMessage, ExecutionState, Meta, Turn } from '../../../core/run.js';
import type { Values } from '../../../core/values.js';
import type { SharedExecutionContext } from '../../../pipeline/compose-execution.js';
import type { ConversationMemory, LaterRun, Usage } from '../../../pipeline/execution-context.js';
import { isSoundRequest } from '../damage.js';
import { judge } from '../queue/retry-policy.js';
import { findChannel } from '../replies/reply.js';
import { persistently } from '../runtime.js';
import { sourceMessageId } from '../source-message.js';
import type { Attempt } from './attempt.js';
import { userMessage } from './prompt.js';

const LATER_RUNS = 20;

type Parts = Pick<SharedExecutionContext, 'memory' | 'runAgent'>;

/** The execution context of one attempt. */
export class AttemptContext implements SharedExecutionContext {
  readonly runId: string;
  readonly agent: string;
  readonly input: ChatPayload;
  readonly invoker?: Json;
  readonly meta: Meta;
  readonly attempt: number;
  readonly memory?: ConversationMemory;
  readonly clock: Clock;
  readonly runAgent: Parts['runAgent'];
  readonly values: Values;
  readonly report: (error: Error) => void;
  history: ConversationMessage[] = [];
  prompt: ConversationMessage;
  answer: ConversationMessage[] = [];
  state = {} as ExecutionState;
  usage?: Usage;
  skipped?: string;
  readonly #attempt: Attempt;

  constructor(attempt: Attempt, parts: Parts) {
    const { id, request } = attempt.claim;
    this.#attempt = attempt;
    this.runId = id;
    this.agent = request.agent;
    this.input = request.input;
    this.invoker = request.invoker;
    this.meta = request.meta ?? {};
    this.prompt = userMessage(request);
    this.clock = attempt.runtime.clock;
    this.report = attempt.runtime.report;
    this.attempt = attempt.number;
    this.memory = parts.memory;
    this.runAgent = parts.runAgent;
    this.values = attempt.runtime.values;
  }

  get taint(): Turn['taint'] {
    return [...this.#attempt.taint];
  }

  get signal(): AbortSignal {
    return this.#attempt.agent.over.signal;
  }

  get halted(): Attempt['halted'] {
    return this.#attempt.halted;
  }

  readonly willRetry = (error: unknown): boolean => this.#attempt.willRetry(error);

  readonly outageMs = (error: unknown): number | undefined => judge(this.#attempt, error).outageMs;

  readonly readFile = async (ref: Json): Promise<Uint8Array> => {
    const { runtime, claim } = this.#attempt;
    const known = [userMessage(claim.request), ...this.history].some(({ files }) =>
      files?.some((file) => file.ref === ref),
    );
    if (!known) throw new ValidationError('readFile: neither this run nor its history has such a file in the store.');
    const data = await persistently(runtime, () => runtime.store.getFile(ref as string));
    if (!data) throw new ValidationError('readFile: the file has been pruned or erased, along with its run.');
    return data;
  };

  get receivedAt(): number {
    return this.#attempt.claim.createdAt;
  }

  readonly laterRuns = async (): Promise<LaterRun[]> => {
    const { runtime, claim } = this.#attempt;
    const runs = await persistently(runtime, () => runtime.store.laterRuns(claim.id, LATER_RUNS));
    return runs.flatMap(({ id, createdAt, request }) =>
      isSoundRequest(request) ? { runId: id, receivedAt: createdAt, input: request.input } : [],
    );
  };

  readonly threadMessages = async (limit: number): Promise<ThreadMessage[]> => {
    const { channel, address, input } = this.#attempt.claim.request;
    const before = sourceMessageId(input);
    if (!before) return [];
    return (await findChannel(this.#attempt, channel).gesturesAt(address)?.threadMessages(before, limit)) ?? [];
  };

  readonly addTaint = (...sources: string[]): void => {
    const { taint } = this.#attempt;
    for (const source of sources) if (!taint.includes(source)) taint.push(source);
  };
}
