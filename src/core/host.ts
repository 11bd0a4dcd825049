import type { Clock } from './clock.js';
import type { ChatPayload, Json } from './messages.js';
import type { Meta } from './run.js';
import type { ChannelSubscription } from './subscriptions.js';

/** Which memory a message belongs to, and the text to remember. */
export interface ConversationTarget {
  account: string;
  chat: string;
  audience: string;
  text: string;
}

/** One agent's run for one message, as plain JSON. */
export interface RunRequest {
  agent: string;
  channel: string;
  subscriptionId: string;
  input: ChatPayload;
  /** The source chat. */
  address: string;
  /** The same for every agent: a host stores one run per agent and key. */
  idempotencyKey: string;
  /** `['channel:<name>']`, or empty for a channel with `untrusted: false`. */
  taint: string[];
  invoker?: Json;
  /** What intake steps put in `ctx.meta`, if anything. */
  meta?: Meta;
  /** Set for an agent without `conversation`. */
  concurrency?: { key: string; maxRuns: number };
  /** Set for an agent with `conversation`. */
  conversation?: ConversationTarget;
}

export interface StoredRun {
  agent: string;
  runId: string;
  deduplicated: boolean;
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
}
