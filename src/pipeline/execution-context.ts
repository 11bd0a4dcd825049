import type { Clock } from '../core/clock.js';
import type { Addressing, ChatPayload, Json, Quote, ThreadMessage } from '../core/messages.js';
import type { ConversationMessage, ExecutionState, ModelMessages, RunContext, Turn } from '../core/run.js';
import type { Values } from '../core/values.js';
import type { ToolMiddleware } from './around-tool.js';
import type { Middleware } from './stack.js';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
}

/** A message whose run waits for an approval. As a `Quote`, it is erased with its author from a `once`'s result too. */
export interface WaitingRequest extends Quote, Pick<Turn, 'taint' | 'thread'> {
  tool?: string;
  /** The tool's input, as JSON text. */
  arguments?: string;
  /** Only one that was asked in this chat. */
  question?: string;
}

/** `loadMemory` shows a `pinned` turn first, however old it is, and does not count it against `maxMessages`. */
export type MemoryTurn = Turn & {
  pinned?: boolean;
  /** The id of the run that added it, if one did. */
  readonly run?: string;
  /** Set if `markUnfinished` has marked it, and its sender's next answer is still to come. `loadMemory` always shows it. */
  readonly unfinished?: true;
};

/** One agent's memory of one conversation. */
export interface ConversationMemory {
  /** The most messages that an agent should get. */
  readonly maxMessages: number;
  /**
   * The stored turns, oldest first. `byThread` leaves out those of a direct chat's other threads,
   * and `pinned` asks for only the pinned ones, or only the others.
   * After `keepPrivate`, they hold only what the group saw. `withPrivate` then gives the sender's own turns whole.
   */
  load(only?: { byThread?: boolean; pinned?: boolean; withPrivate?: boolean }): Promise<MemoryTurn[]>;
  /**
   * Sets the turn that is stored when the run ends, in the same transaction.
   * With `ifSeen`, only if a message of the run has arrived by then, such as an apology.
   */
  save(turn: Turn, options?: { ifSeen?: boolean }): void;
  /** The earlier runs that wait for an approval, oldest first: with `limit`, the newest so many. Their turns are not stored yet. */
  waiting(only?: { byThread?: boolean; limit?: number }): Promise<WaitingRequest[]>;
  /**
   * Adds other people's words to this run's turn, whichever step saves it. `load` returns them as a message of JSON text.
   * Erasing a person takes their `Quote`s out of every list in `material`.
   */
  quote(material: Json): void;
  /**
   * Sets the turns that come before this run's: `[]` forgets them all. It is stored when the run ends.
   * A turn that `load` did not return is erased with anyone whose words the conversation held.
   */
  replace(turns: readonly MemoryTurn[]): void;
  /** Deletes the stored turns now, whatever becomes of this run. Call it in a `once`, so that a replay deletes no more. */
  forget(): Promise<void>;
  /** Has the store drop no turn when this run ends. Otherwise it keeps only the newest `maxMessages` turns. */
  keepAll(): void;
  /** In a group, has `load` and `waiting` leave out what the group did not see, such as other members' tool calls. */
  keepPrivate(): void;
  /** Ends this run's turn with a note, and keeps it whole until a later message of its sender's has been answered. */
  markUnfinished(note: string): void;
  /**
   * When the run goes on after a wait, shows the model what the sender wrote meanwhile, behind the result of its next call.
   * Of the calls that it had planned, only the one that waited is then made.
   */
  catchUpAfterWaits(): void;
}

export type LaterRun = { runId: string; receivedAt: number; input: ChatPayload };

/** Each step gets a view of its own, so key a `WeakMap` by `state`, and not by the context. */
export interface ExecutionContext extends RunContext {
  readonly stack: 'execution';
  /** A step may assign another for the later steps and the agent. That changes neither `prompt` nor the stored run. */
  input: ChatPayload;
  /** Set if the message names the bot or replies to it. */
  readonly addressing?: Addressing;
  /** Set by `loadMemory`. A step may edit it. */
  get history(): ModelMessages;
  set history(messages: ConversationMessage[]);
  /** The message as a model gets it and as it is remembered. A step may edit it. */
  prompt: ConversationMessage;
  /** What the agent has said and done so far. */
  answer: ConversationMessage[];
  state: ExecutionState;
  /** From 1. */
  readonly attempt: number;
  /** The tokens that this attempt has spent, if the agent is a model. A replayed step spends none. */
  usage?: Usage;
  /** Set if a model ended before its answer did: at its limit of tokens or of steps, or by a filter. */
  unfinished?: boolean;
  /** Set it to a reason and go on: the message is then remembered, but not answered. In a paused chat it is `paused`. */
  skipped?: string;
  /** Set once the attempt has ended early with no failure. `next()` then resolves, and nothing more is sent. */
  readonly halted?: 'waiting' | 'cancelled' | 'paused';
  /** Whether the message answers a question. `runAgent` then gives it to the run that asked, and sets `skipped` to `answered`. */
  readonly isAnswer: boolean;
  /** When the message was stored, by `clock`. */
  readonly receivedAt: number;
  /** Only for an agent with `conversation`. */
  readonly memory?: ConversationMemory;
  readonly clock: Clock;
  /** Shared by all runs, and kept in the store. */
  readonly values: Values;
  /** Has the agent answer `prompt`, knowing `history`. It fills `answer` and `usage` as it goes. */
  runAgent(): Promise<void>;
  /** Adds middleware around each tool call that is about to be made in this attempt. A call that it does not pass on is not made. */
  aroundTool(middleware: ToolMiddleware): void;
  /** Has a model call no more tools and write nothing more. `runAgent` then resolves, with `skipped` set to the reason. */
  endAgent(reason: string): void;
  /**
   * Shows a plain text in the chat, in one message that each call changes. It is deleted when the run ends or waits, and
   * is in no memory or transcript. It never fails the run, and where nothing can be edited it is not posted.
   */
  showTemporary(text: string): void;
  /**
   * The next few runs that are queued behind this one, in its chat or conversation. The answer to a question is left out.
   * With `own`, only its sender's in its thread that have not begun.
   */
  laterRuns(only?: { own?: boolean }): Promise<LaterRun[]>;
  /** Fetches up to `limit` of the thread's messages before this one, oldest first. None where the platform cannot. */
  threadMessages(limit: number): Promise<ThreadMessage[]>;
  /** Marks the run as having read untrusted content. */
  addTaint(...sources: string[]): void;
  /** Whether the engine will try the run again if this error reaches it. */
  willRetry(error: unknown): boolean;
  /** For an outage that the engine waits out: how long it has lasted, plus the wait that this error asks for. */
  outageMs(error: unknown): number | undefined;
  /** Passes `onError` a failure that does not fail the run. */
  report(error: Error): void;
}

export type ExecutionMiddleware = Middleware<ExecutionContext>;
