import type { StepChannel } from '../core/channel.js';
import type { Clock } from '../core/clock.js';
import type { ChannelHost, StoredFile, StoredRun } from '../core/host.js';
import type { ChatIncoming, ChatPayload, Json } from '../core/messages.js';
import type { Meta } from '../core/run.js';
import type { Middleware } from './stack.js';

/** What steps tell each other about one message. Augment this interface to type your fields. */
export interface IntakeState {}

export type IntakeOutcome =
  | { status: 'accepted'; runs: StoredRun[] }
  /** Not meant for any agent, and no error. */
  | { status: 'skipped'; reason: string }
  /** A redelivery would be refused again. */
  | { status: 'refused'; error: Error; runs?: StoredRun[] }
  /** A redelivery may fix it, so the webhook answers 503. */
  | { status: 'failed'; error: Error; runs?: StoredRun[] };

export interface IntakeContext {
  readonly stack: 'intake';
  readonly incoming: ChatIncoming;
  /** What the agents get. A step may edit it. */
  payload: ChatPayload;
  invoker?: Json;
  /** JSON to store with the runs. Agents and later stacks get it as `meta`. */
  meta: Meta;
  /** Sources of untrusted content to add to the runs' taint, beside the channel's own. */
  taint: string[];
  /** What `keepFile` has been given. */
  files?: StoredFile[];
  /** Always set once `await next()` has returned. */
  outcome?: IntakeOutcome;
  state: IntakeState;
  /** Whether the sender was let in: false until the `allowMessage` step has passed the message, if the stack has one. */
  readonly allowed: boolean;
  /** Whether an agent subscribes to the payload's event. Filters are not asked. */
  readonly subscribed: boolean;
  /**
   * Its `out` sends each key once to a chat, however often this message is delivered.
   * It does not repeat a send that may have arrived, as after a timeout. The record is kept for 8 days.
   */
  readonly channel: StepChannel;
  /** Its `dispatch` first waits for the chat's earlier messages. */
  readonly host: ChannelHost;
  readonly clock: Clock;
  /** Aborts when a stopping channel no longer waits for the message. */
  readonly signal: AbortSignal;
  /** Aborts when the channel begins to stop. */
  readonly stopping: AbortSignal;
  /** Whether a request waits for the outcome. A platform allows that some seconds. */
  readonly inWebhook: boolean;
  /** Whether the message comes again if it fails, also after a restart. */
  readonly redelivers: boolean;
  /** 64 hex digits that are the same on a redelivery, and differ by `purpose`. With none, the runs' idempotency key. */
  key(...purpose: (string | number)[]): string;
  /** Waits until the chat's earlier messages have passed the whole stack. False if they outlast the webhook's timeout. */
  earlier(): Promise<boolean>;
  /** Stores a file with the runs, and returns its `ref`. Agents can read it once `payload.message.attachments` lists that. */
  keepFile(data: Uint8Array): string;
  /** Passes `onError` a failure that does not change the outcome. */
  report(error: Error): void;
}

export type IntakeMiddleware = Middleware<IntakeContext>;
