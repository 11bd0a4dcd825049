import type { SignalLike } from '../core/abort.js';
import type { ChatTarget } from '../core/address.js';
import type { StepChannel } from '../core/channel.js';
import type { Clock } from '../core/clock.js';
import type { PlatformFailure } from '../core/failure.js';
import type { ChannelMessage, Extras, SentKeys } from '../core/outgoing.js';
import type { ChatPlatformPost } from '../core/platform.js';
import type { Meta } from '../core/run.js';
import type { Middleware } from './stack.js';

/** What steps tell each other about one send. Augment this interface to type your fields. */
export interface OutboundState {}

export interface OutboundContext {
  readonly stack: 'outbound';
  message: ChannelMessage;
  readonly target: Readonly<ChatTarget>;
  /** Set by `render`. In the message's `format`, and never escaped. */
  text?: string;
  /** Set by `prepare`. */
  post?: ChatPlatformPost;
  /** Whether a text, as it would be sent, is within `maxChars`. `like` has the format and buttons; default `message`. */
  fits(text: string, like?: Extras): boolean;
  /** Throws a `ValidationError` if the platform cannot take the files or the buttons of `message`. */
  checkExtras(message: Extras): void;
  /** True for a stream's text so far. A later send replaces it, so its failure costs nothing. */
  readonly partial?: boolean;
  /**
   * Runs the steps after this one on a fresh context, with a copy of `state`. Call it any number of times.
   * Given the step's `next`, it reports a step that was grouped by another `compose` than chatlane's.
   */
  send(message: ChannelMessage, next?: () => Promise<void>): Promise<void>;
  state: OutboundState;
  readonly channel: StepChannel;
  readonly address: string;
  /** The run that sends, and its `meta`, if a run does. */
  readonly runId?: string;
  readonly meta?: Readonly<Meta>;
  /** This platform's limit for one message. */
  readonly maxChars: number;
  /** The default post: the adapter's own, with the text escaped, and the files and buttons of `message`. */
  adapterPost(text: string): ChatPlatformPost;
  /** @internal Reads a post's error in this platform's own terms. */
  readonly readError?: (error: object) => PlatformFailure;
  /** @internal Hears from `splitMessage` which parts make a whole text. */
  readonly onSplit?: (whole: string, parts: string[]) => void;
  /** The keys of the posts that have arrived. A step that posts by itself adds `message.key`, or the message counts as dropped. */
  readonly sent: SentKeys;
  readonly clock: Clock;
  /** Aborts when nobody waits for the send any more. */
  readonly signal: AbortSignal;
  /** @internal Stands in for `signal`, which is slow to make. */
  readonly lazySignal?: SignalLike;
  /** Aborts when the channel begins to stop. A post under way may finish; no new one goes out. */
  readonly stopping: AbortSignal;
  /** Passes `onError` a failure that does not fail the send. */
  report(error: Error): void;
}

export type OutboundMiddleware = Middleware<OutboundContext>;
