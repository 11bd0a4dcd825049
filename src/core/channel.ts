import type { SignalLike } from './abort.js';
import type { ChatTarget } from './address.js';
import type { ChannelMessage, PostedParts, SentKeys, Shown } from './outgoing.js';
import type { Meta } from './run.js';

export interface SendOptions {
  /** Stops the wait for the send. */
  signal?: SignalLike;
  /** Posts whose key is in here are skipped, and each one that succeeds is added. Default: a new `Set`. */
  sent?: SentKeys;
  /** The run that sends, and its `meta`, for the outbound steps to see. */
  runId?: string;
  meta?: Readonly<Meta>;
  /** @internal The messages that already show this reply, which the send edits. */
  posted?: PostedParts;
  /** @internal Puts it ahead of the posts that wait for the platform's rate. */
  goesFirst?: boolean;
  /** @internal True if the message is a stream's text so far. */
  partial?: boolean;
  /** @internal Hears what the chat shows, once anything has arrived. The last call counts. */
  onShown?: (shown: Shown) => void;
  /** @internal Called when a post begins to wait its turn at the platform's rate. `waiting` rejects if that is aborted. */
  onRateWait?: (waiting: Promise<unknown>) => void;
}

/** The side of a channel that its steps see. */
export interface StepChannel {
  readonly name: string;
  readonly untrusted: boolean;
  readonly defaultAddress?: string;
  /** Whether approvals are decided in the chat. */
  readonly hasApprovers?: boolean;
  /** The address of a chat. */
  to(target: ChatTarget): string;
  /** Sends through the outbound stack, to `defaultAddress` unless given an address. */
  out(message: ChannelMessage, address?: string, options?: SendOptions): Promise<void>;
}
