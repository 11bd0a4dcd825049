import type { Adapter, ChatInstance, Message, StateAdapter, WebhookOptions } from 'chat';
import type { PlatformFailure } from '../core/failure.js';
import type { ReactionEvent } from './profile.js';

/** Told what an adapter does with the Chat's state. */
export interface StateWatch {
  /** A mark of a delivered event was kept from the state. */
  hidMark(): void;
  /** Reports, once, that the adapter is not as a workaround expects. */
  reportMismatch(how: string): void;
}

/** The Chat as a wrapped adapter has it. */
export type ChannelChat = ChatInstance & {
  /** @internal Whether an agent subscribes to this adapter's reactions. */
  takesReactions?(): boolean;
  /** Tells `onError` of a problem, which goes on from the channel's and the adapter's names. */
  report(problem: string, cause?: unknown): void;
};

/** Options whose `waitUntil` is only for hand-overs. The Chat's own handlers get `forChat`, and so hold nothing up. */
export type SplitOptions = WebhookOptions & { forChat?: WebhookOptions };

/** A message that the platform accepted, and then could not deliver. */
export type Undelivered = Pick<PlatformFailure, 'code' | 'advice'> & { messageId?: string };

/** What we know of one adapter's insides, and change in them. It is private, since any release may move them. */
export interface Patches<Inside = unknown> {
  testedVersion?: string;
  /** The private members that the patches and the profile use, parted by spaces: `a.b` is a field, and `a.b()` a method. */
  needs?: string;
  /** Changes the adapter itself, once, as it is first wrapped. */
  apply?(adapter: Adapter & Inside): void;
  /** What `createBot` gives the channel, where the default would not do. */
  channel?: { addressMaxChars?: number; bodyLimitBytes?: number; verifiesByGet?: boolean };

  /** Members to swap on the Chat's state, as this adapter sees it. */
  state?(state: StateAdapter, adapter: Adapter & Inside, watch: StateWatch): Partial<StateAdapter>;
  /** It marks each webhook's event in the state, and `state` hides that mark. */
  marksEvents?: boolean;
  /** A 503 brings a message back, but no click or command. */
  sendsActsOnce?: boolean;
  /** Reads a webhook's body for the next two, where that is not JSON. */
  parseBody?(this: void, body: string): object;
  /** How many messages a webhook holds for this bot. Receipts, clicks, edits and reactions are none. */
  countMessages?(body: object, adapter: Adapter & Inside): number;
  /** The sent messages that a webhook says could not be delivered. The adapter ignores them. */
  undelivered?(body: object, adapter: Adapter & Inside): Undelivered[];
  /** One webhook can hold several messages. */
  batches?: boolean;
  /** All it reads of a webhook is its method, headers and whole body, which are quicker to provide than a `Request`. */
  readsPlainly?(adapter: Adapter & Inside): boolean;
  /** It hands over with the webhook's `options`, so it needs no async context unless its profile says that it `handsOverLate`. */
  passesOptions?: boolean;
  /** Stops taking messages from the platform. Called as the channel begins to stop. */
  stopReceiving?(adapter: Adapter & Inside): Promise<void> | undefined;
  /** Corrects a message, in place, before any step sees it. */
  correct?(message: Message, adapter: Adapter & Inside): void;
  /** The bot's id, if the store has served another bot, whose messages may have had the same ids. */
  laterBotOf?(adapter: Adapter & Inside): string | undefined;
  /** Called just before a message's run is stored. A rejection fails that write. */
  beforeStoring?(message: Message, adapter: Adapter & Inside): Promise<void> | undefined;
  /** For an adapter that hands an edit over as a message. */
  isEdit?(message: Message): boolean;
  /** Its slash commands are ordinary messages, which `parseMessage` rebuilds. */
  commandsAreMessages?: boolean;
  /** Finds what a reaction's event leaves out, such as its thread. A rejection asks for a redelivery. */
  lookUpReaction?(event: ReactionEvent, adapter: Adapter & Inside): Promise<Partial<ReactionEvent>>;
  /** Runs `work` outside the async context that the adapter keeps for a command. */
  leaveCommand?<Result>(work: () => Result, adapter: Adapter & Inside): Result;

  /** Its errors lack the status or the headers of the platform's answer. */
  losesAnswers?: boolean;
  /** What the adapter makes of a text that is not escaped, where that can be longer. */
  rewrite?(text: string, adapter: Adapter & Inside): string | undefined;
}
