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
  readonly incoming: ChatIncoming;
  /** What the agents get. A step may edit it. */
  payload: ChatPayload;
  invoker?: Json;
  /** JSON to store with the runs. Agents and later stacks get it as `meta`. */
  meta: Meta;
  /** Sources of untrusted content to add to the runs' taint, beside the channel's own. */
  taint: string[];
  /** Files for the host to store with the runs. */
  files?: StoredFile[];
  /** Always set once `await next()` has returned. */
  outcome?: IntakeOutcome;
  state: IntakeState;
  readonly channel: StepChannel;
  /** Its `dispatch` first waits for the chat's earlier messages. */
  readonly host: ChannelHost;
  readonly clock: Clock;
  /** Aborts when a stopping channel no longer waits for the message. */
  readonly signal: AbortSignal;
  /** Passes `onError` a failure that does not change the outcome. */
  report(error: Error): void;
}

export type IntakeMiddleware = Middleware<IntakeContext>;
