import type { Adapter, Message, StateAdapter } from 'chat';
import type { SendFailure } from '../../core/errors.js';

/** Where one adapter departs from the generic contract. An unknown adapter has none of these. */
export interface Quirks {
  /** Members to swap on the Chat's state, as this adapter sees it. */
  state?(state: StateAdapter, adapter: Adapter): Partial<StateAdapter>;
  /** A webhook holds at most one message, so once that is handed over the adapter's other tasks do not matter. */
  oneMessagePerWebhook?: boolean;
  /** Stops taking messages from the platform. Called as the channel begins to stop. */
  stopReceiving?(adapter: Adapter): Promise<void>;
  /** Corrects a message before any step sees it. */
  read?(message: Message, adapter: Adapter): Message;
  /** The platform's limit for one message, where it is below ours. */
  maxChars?: number;
  /** Makes a text read as written and ping nobody. */
  escape?(text: string): string;
  /** Reads one of the adapter's errors. */
  sendFailure?(error: unknown): SendFailure | undefined;
}
