import type { ChatPayload, Json } from './messages.js';
import type { ApprovalOption, Content, Prose, Receipt } from './outgoing.js';
import type { Answer, SenderQuestion } from './question.js';

/** A message in the AI SDK's format. */
export type ConversationMessage = {
  role: 'user' | 'assistant' | 'tool';
  content: string | Json[];
  /** The stored files that came with it. A model is shown the latest ones. */
  files?: { ref: string; type: string; name?: string; mimeType?: string }[];
};

type Text = { type: 'text'; text: string };
type Call = { toolCallId: string; toolName: string };
type ToolOutput = { type: 'text' | 'error-text'; value: string } | { type: 'json'; value: Json };

/** The AI SDK's message, with only its common parts. Typed by shape, since `ai` is an optional peer. */
type SdkMessage =
  | { role: 'user'; content: string | Text[] }
  | { role: 'assistant'; content: string | (Text | (Call & { type: 'tool-call'; input: Json }))[] }
  | { role: 'tool'; content: (Call & { type: 'tool-result'; output: ToolOutput })[] };

/** Messages as `streamText` takes them. */
export type ModelMessages = ConversationMessage[] & SdkMessage[];

/** What one run adds to its conversation. The engine sets `thread` if the run was in a thread of a direct chat. */
export type Turn = { messages: ConversationMessage[]; taint: string[]; thread?: string };

/** The id of the thread that a direct chat's message is in, if it is in one. */
export function directThreadOf({ event, threadId, channelId }: ChatPayload): string | undefined {
  const isInThread = threadId.startsWith(`${channelId}:`) && threadId !== `${channelId}:`;
  return event === 'direct' && isInThread ? threadId : undefined;
}

/** A turn with each piece of quoted material in front, as a message of JSON text. */
export function withQuoted(turn: Turn, quoted: readonly Json[]): Turn {
  const quotes = quoted.map((material) => ({ role: 'user' as const, content: JSON.stringify(material) }));
  return { ...turn, messages: [...quotes, ...turn.messages] };
}

/** What intake steps attach to a message. It is stored with its runs. */
export type Meta = Record<string, Json>;

/** What steps tell each other, and the agent, about one attempt. Augment this interface to type your fields. */
export interface ExecutionState {}

/** A channel as a run uses it. Each method goes to the source chat unless given an address. */
export interface RunChannel {
  /** Resolves to nothing, so a tool that returns it tells its model no address. */
  emit(message: Content, to?: { address?: string }): Promise<void>;
  /** As `emit`, and resolves to the receipt. */
  send(message: Content, to?: { address?: string }): Promise<Receipt>;
  /**
   * Asks the owner. The run ends here for now, and is replayed from its start once there is an answer.
   * `expiresInMs` is a day by default, and at most a year. Once it has passed, `approved` is false.
   */
  approve(
    question: Prose & { options?: ApprovalOption[]; expiresInMs?: number },
    to?: { address?: string },
  ): Promise<{ approved: boolean; option?: string }>;
}

/** A run that `schedule` has stored, and that waits for its time or for a pause to end. */
export type Reminder = { runId: string; at: Date; text: string };

/** How agent code and steps send and act. The run's journal records it, so that a replay repeats nothing. */
export interface RunActions {
  /** Sends to the source chat. If a retry comes up with other content, the message is edited. */
  reply(content: Content): Promise<Receipt>;
  /** Changes a message, or posts anew where nothing can be edited. A tainted run edits only what it sent unasked. */
  edit(receipt: Receipt, content: Content): Promise<Receipt>;
  /**
   * Asks the sender. The run ends here for now, and is replayed from its start once they have clicked or written.
   * Resolves to nothing if the question expired.
   */
  ask(question: SenderQuestion): Promise<Answer | undefined>;
  /** Puts an emoji on the message that started the run, where the platform can. It never fails. */
  react(emoji: string): Promise<void>;
  /** Shows for a few seconds that the bot is typing, with `status` where the platform has a status line. It never fails. */
  typing(status?: string): Promise<void>;
  /**
   * Has this agent run again in this chat at a time, with `text` as its own note. A replay schedules nothing more.
   * A time more than a minute before this run's message is refused.
   */
  schedule(run: { at: Date | number; text: string }): Promise<{ runId: string }>;
  /** The sender's reminders in this chat, soonest first. The run takes on their taint. A replay gets the same list. */
  reminders(): Promise<Reminder[]>;
  /** Ends one of `reminders()`, and throws for any other id. A replay does not throw because it is gone. */
  unschedule(runId: string): Promise<void>;
  /** Pauses this chat, so that staff can answer. This run may say goodbye. It acts once, also on a replay. */
  handOver(reason?: string): Promise<void>;
  /**
   * Does `work` once in this run. Its result is recorded as JSON, and a replay gets that back.
   * If a crash or a timeout cuts the work off, a replay throws, unless the work is `repeatable`: then it runs again.
   */
  once<T>(name: string, work: () => T | Promise<T>, options?: { repeatable?: boolean }): Promise<T>;
  readonly channels: { findOneOrFail(name: string): RunChannel };
}

export interface RunContext extends RunActions {
  /** The same on every attempt. */
  readonly runId: string;
  readonly agent: string;
  /** The message that started the run. */
  readonly input: ChatPayload;
  readonly invoker?: Json;
  /** What intake steps put in `ctx.meta`. */
  readonly meta: Readonly<Meta>;
  readonly state: ExecutionState;
  /** Where untrusted content came from. Empty in a trusted run. */
  readonly taint: readonly string[];
  /** The earlier turns, for an agent with `conversation`. */
  readonly history: ModelMessages;
  /** The bytes of a file that `acceptAttachments` kept in the store. Only one of this run, or of its history. */
  readFile(ref: Json): Promise<Uint8Array>;
  /** Aborts when the attempt is over: it timed out, say, or waits for an approval. */
  readonly signal: AbortSignal;
}
