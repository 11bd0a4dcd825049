import type { Transcripts } from './chats.js';
import type { Clock } from './clock.js';
import type { Addressing, ChatIncoming, ChatPayload, Json, Quote } from './messages.js';
import type { Extras, Shown } from './outgoing.js';
import type { Meta } from './run.js';
import type { ChannelSubscription } from './subscriptions.js';
import type { Values } from './values.js';

/** Which memory a message belongs to, and the text to remember. */
export interface ConversationTarget {
  account: string;
  chat: string;
  audience: string;
  text: string;
}

/** One agent's run for one message, as plain JSON but for its `files`. */
export interface RunRequest {
  agent: string;
  channel: string;
  subscriptionId: string;
  input: ChatPayload;
  /** Set if the message names the bot or replies to it. */
  addressing?: Addressing;
  /** The source chat. */
  address: string;
  /** The same for every agent: a host stores one run per agent and key. */
  idempotencyKey: string;
  /** `['channel:<name>']`, or empty for a channel with `untrusted: false`. */
  taint: string[];
  invoker?: Json;
  /** What intake steps put in `ctx.meta`, if anything. */
  meta?: Meta;
  /** Files to store with the run, if it is a new one. Only for a host with `keepsFiles`. */
  files?: StoredFile[];
  /** Set if no message started it. Its author is then a placeholder, unless its input is `scheduled`. */
  triggered?: true;
  /** For a triggered run in a direct chat: the person with whom it is erased. */
  about?: { id: string };
  /** Set by `engine.chats.say`: who of the staff wrote the input's text, and what goes with it. */
  say?: Omit<Extras, 'files'> & {
    by?: string;
    title?: string;
    files?: { name: string; mimeType?: string; ref: string }[];
  };
  /** Set for an agent without `conversation`. */
  concurrency?: { key: string; maxRuns: number };
  /** Set for an agent with `conversation`. */
  conversation?: ConversationTarget;
}

/** What the `ref` of a file in the host's store begins with. */
export const STORED_FILE = 'chatlane-file:';

/** `ref` is the attachment's, in the payload. */
export type StoredFile = { ref: string; data: Uint8Array };

/** A click on a button of an approval's notice, by an approver, or on one of a question, by anyone who is allowed. */
export interface DecisionRequest {
  channel: string;
  adapter: string;
  channelId: string;
  /** The message that has the button. */
  messageId: string;
  /** As it came from the platform, so not to be trusted. */
  buttonId: string;
  by: { id: string; name?: string };
}

/** A sender's request to cancel their unfinished runs in one chat. */
export interface CancelRequest {
  /** The same when the message that asks for it is redelivered. */
  key: string;
  channel: string;
  adapter: string;
  channelId: string;
  /** If they have runs in this thread, only those end. Otherwise those of all the chat's threads do. */
  threadId?: string;
  authorId: string;
}

/** With `deduplicated` nothing was done, and `cancelled` counts the runs that the key cancelled the first time. */
export interface CancelResult {
  cancelled: number;
  deduplicated: boolean;
  /** The threads in which this call has ended runs. */
  threadIds?: string[];
}

export interface StoredRun {
  agent: string;
  runId: string;
  deduplicated: boolean;
}

/** A run's post that has begun a thread, and that run's taint. */
export type OwnPost = { quote: Quote; taint: string[] };

/** @internal A message that has no run, or with `sent` what an intake step sent for a message. A redelivery has the same keys. */
export interface IntakeEntry {
  /** The idempotency key that the message's runs have, or would have. */
  key: string;
  channel: string;
  address: string;
  incoming: ChatIncoming;
  payload: ChatPayload;
  sent?: { key: string; address: string; shown: Shown };
}

export interface HostAgent {
  name: string;
  conversation?: boolean;
  channels: readonly ChannelSubscription[];
}

/** All that a channel needs from whatever stores and executes runs. */
export interface ChannelHost {
  agents: readonly HostAgent[];
  /** Resolves once the run is stored. A `ValidationError` refuses it for good; any other throw is retried. */
  dispatch(run: RunRequest): Promise<{ runId: string; deduplicated: boolean }>;
  clock?: Clock;
  /** Whether it stores a request's `files`. */
  readonly keepsFiles?: boolean;
  /** For steps that remember something from one message to the next. */
  readonly values?: Values;
  /** For an adapter whose profile has `serve`. */
  readonly transcripts?: Transcripts;
  /** The post of a run that has begun this thread, if one did in the last 7 days. */
  ownPost?(thread: { channel: string; adapter: string; threadId: string }): Promise<OwnPost | undefined>;
  /** Resolves to whether the click decided an approval or answered a question. A throw has it redelivered. */
  decide?(click: DecisionRequest): Promise<boolean>;
  /** Acts once for each key, even if it finds nothing to cancel. A throw has it redelivered. */
  cancel?(request: CancelRequest): Promise<CancelResult>;
  /** @internal Adds to a chat's transcript, once for each key. */
  record?(entry: IntakeEntry): Promise<void>;
  /** @internal Marks a message in the transcripts, by the platform's id. Its own write may come later. */
  markUndelivered?(adapter: string, messageId: string): Promise<void>;
}
