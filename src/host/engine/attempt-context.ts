import type { Clock } from '../../core/clock.js';
import type { ChatPayload, Json } from '../../core/messages.js';
import type { ConversationMessage, ExecutionState, Meta, Turn } from '../../core/run.js';
import type { Values } from '../../core/values.js';
import type { SharedExecutionContext } from '../../pipeline/compose-execution.js';
import type { ConversationMemory, Usage } from '../../pipeline/execution-context.js';
import type { Attempt } from './attempt.js';
import { userMessage } from './conversation.js';
import { judge } from './retry-policy.js';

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

  readonly addTaint = (...sources: string[]): void => {
    const { taint } = this.#attempt;
    for (const source of sources) if (!taint.includes(source)) taint.push(source);
  };
}
