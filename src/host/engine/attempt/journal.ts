import { z } from 'zod';
import { Interruption } from '../../../core/failure.js';
import type { Json } from '../../../core/messages.js';
import type { Answer } from '../../../core/question.js';
import type { ConversationMessage, Turn } from '../../../core/run.js';
import type { Claim } from '../../stores/claims.js';
import type { JournalEntry } from '../../stores/journal.js';
import type { Store } from '../../stores/store.js';
import { parts, text, texts } from '../damage.js';

/** A run's failures so far. */
export type Tries = {
  /** How often it has failed for good, and so been retried by the owner. */
  timesFailed: number;
  /** How many of its attempts do not count toward `maxAttempts`. */
  waived: number;
  outage?: { since: number; tries: number; progress: number };
};
/** `said` is what the work sent to the source chat. */
export type OnceOutcome = { result?: Json; said: [position: string, text: string][] };
/** `forModel` is what a tool's `toModelOutput` made of its result. */
export type ToolOutcome = { output: Json } | { forModel: Json } | { error: string };
/** A part of a model's message, in the AI SDK's format. */
export type Part = { type: string; [field: string]: unknown };
/** What went in front of a run's own messages when its model began to reason. `history` has each message's digest. */
export type Prefix = { system?: string; history: string[]; taint: string[]; reasoningFrom: number };
/** A tool call by an agent with `stream`. They are numbered in the run. */
export type StreamCall = {
  number: number;
  toolCallId: string;
  name: string;
  input: Json;
  /** The texts in `input` that its schema had made `Date`s. */
  dates?: string[];
  /** The AI SDK's request for approval. With one, a later stream can make the call. */
  request?: Part;
  /** The request is for nobody to decide: it only keeps a call of a wrapped tool for later. */
  held?: boolean;
  byProvider?: boolean;
};
/** One call of the model by an agent with `stream`, as far as it has got. */
export type StreamStep = {
  content: Part[];
  calls: StreamCall[];
  ending?: { finishReason: string; paused: boolean };
  /** The agent stopped after it, though it had called tools. */
  last?: boolean;
};

/** `prompt` is an answer as it is remembered. With `hasMore` it holds more than the text, such as files or a forward. */
export type GivenAnswer = { answer: Answer; prompt: ConversationMessage; taint: string[]; hasMore?: boolean };

/** A schema that checks only as much of a `T` as a replay needs. */
const holds = <T>(schema: z.ZodType) => schema as z.ZodType<T>;
const flag = holds<true>(z.unknown());
const messages = z.array(z.object({ role: text, content: z.union([text, parts]) }));
const onceOutcome = holds<OnceOutcome>(z.object({ said: z.array(texts) }));
const outage = z.object({ since: z.number(), tries: z.int(), progress: z.int() }).optional();
export const answerSchema = z.object({ answer: z.object({ text }), prompt: z.object({ role: text }), taint: texts });

/** What each kind of entry holds, and must hold to be of use. The names are stored. */
const KINDS = {
  /** The provider's answer to the nth call of the model. `null` has the next attempt ask again. */
  model: holds<object | null>(z.object({ content: parts, finishReason: z.json(), usage: z.object({}) }).nullable()),
  stream: holds<StreamStep | null>(z.object({ content: parts, calls: z.array(z.object({ name: text })) }).nullable()),
  prefix: holds<Prefix>(z.object({ history: texts, taint: texts, reasoningFrom: z.int() })),
  tool: holds<ToolOutcome>(z.partialRecord(z.enum(['output', 'forModel', 'error']), z.unknown())),
  /** The tool call needs an approval. */
  'tool-asked': flag,
  /** The tool has begun, and has waited in `approve` or `ask`. */
  'tool-waited': flag,
  /** What the sender wrote while the tool call waited. */
  meanwhile: holds<Pick<Turn, 'messages' | 'taint'>>(z.object({ messages, taint: texts })),
  /** The seq of the latest run whose message is in one of those. */
  'caught-up': z.int(),
  /** The answers that the tool call got, where they have more than a text. */
  brought: holds<Pick<Turn, 'messages'>>(z.object({ messages })),
  /** The reason for which a step has ended the agent. */
  ended: text,
  once: onceOutcome,
  /** The `once` of a step, which is no progress of the agent's. */
  'step-once': onceOutcome,
  /** The work at this position has begun, when the run had failed so many times. */
  begun: z.int().nullable(),
  /** A message that the work at this position owed was not approved. */
  unsent: flag,
  /** The agent's function has returned, and owes some of what it said. */
  returned: onceOutcome,
  reaction: flag,
  /** How often the run had failed when it first found a question expired. */
  expired: z.int(),
  /** The time that a reminder's prompt gives as now. */
  'reminded-at': z.number(),
  /** The store writes this one, together with the pause. */
  'handed-over': flag,
  /** The store writes these two with a question's decision: for the run that asks, by its id, and for the one that answers. */
  answer: holds<GivenAnswer>(answerSchema),
  /** The id of the run that asked. */
  answered: text,
  tries: holds<Tries>(z.object({ timesFailed: z.int(), waived: z.int(), outage })),
  /** A timeout has been reported. */
  'timed-out': flag,
  /** How often the process died with this run as its only suspect. */
  'deaths-alone': z.int(),
  /** The size of the group of suspects that the run last died in. */
  'group-size': z.int(),
  /** How many deaths the run had when its last pass began. */
  'last-pass': z.int(),
};
export type Kind = keyof typeof KINDS;
type ValueOf<K extends Kind> = z.output<(typeof KINDS)[K]>;

type JournalStore = Pick<Store, 'record' | 'recordIfHeld'>;

/** One place in a journal. */
export interface Entry<T> {
  /** Its kind and position in one. */
  readonly key: string;
  read(): T | undefined;
  /** `read` has the value at once. Resolves when the store has it too. */
  write(value: T): Promise<void>;
}

const AGENTS_WORK = new Set<string>(['model', 'stream', 'tool', 'once'] satisfies Kind[]);

/** What a run must not do again when it is replayed, other than its sends. */
export class Journal {
  /** Whether a stored entry could not be read, and was left out. */
  readonly damaged: boolean;
  readonly #claim: Claim;
  readonly #store: JournalStore;
  /** By key, each with its latest write. */
  readonly #entries = new Map<string, { kind: string; value: unknown; writing?: Promise<void> }>();

  constructor(claim: Claim, store: JournalStore) {
    this.#claim = claim;
    this.#store = store;
    for (const { kind, position, value } of claim.journal) {
      const isSound =
        value !== undefined && (!Object.hasOwn(KINDS, kind) || KINDS[kind as Kind].safeParse(value).success);
      if (isSound) this.#entries.set(`${kind}-${position}`, { kind, value });
    }
    this.damaged = this.#entries.size < claim.journal.length;
  }

  /** A kind that a run has only one of needs no position. */
  entry<K extends Kind>(kind: K, at: string | number = ''): Entry<ValueOf<K>> {
    const key = `${kind}-${at}`;
    return {
      key,
      read: () => this.#entries.get(key)?.value as ValueOf<K> | undefined,
      write: (value) => {
        const record = () => this.#record({ kind, position: `${at}`, value: value as Json });
        // A store may finish two writes in either order, and the older value must not be the one that stays.
        const writing = this.#entries.get(key)?.writing?.then(record, record) ?? record();
        this.#entries.set(key, { kind, value, writing });
        return writing;
      },
    };
  }

  /** The messages that have answered the run's questions. */
  get answers(): ConversationMessage[] {
    return [...this.#entries.values()].flatMap(({ kind, value }) =>
      kind === 'answer' ? (value as GivenAnswer).prompt : [],
    );
  }

  /** How often the run has failed for good, and been retried by the owner. */
  get timesFailed(): number {
    return this.entry('tries').read()?.timesFailed ?? 0;
  }

  /** How many of the agent's model steps, tool calls and `once` results are recorded. */
  get progress(): number {
    return [...this.#entries.values()].filter(({ kind, value }) => value && AGENTS_WORK.has(kind)).length;
  }

  /** Resolves once no write is on its way to the store. */
  flushed(): Promise<unknown> | undefined {
    return this.#entries.size > 0
      ? Promise.allSettled([...this.#entries.values()].flatMap(({ writing }) => writing ?? []))
      : undefined;
  }

  /** A result is worth keeping, whoever has the run by now. Only the worker that holds it may begin work. */
  async #record(entry: JournalEntry): Promise<void> {
    const claim = this.#claim;
    if (entry.kind !== 'begun') return this.#store.record(claim.id, claim.request.input.adapter, entry);
    if (!(await this.#store.recordIfHeld(claim, entry))) throw new Interruption('The run was taken from this attempt.');
  }
}
