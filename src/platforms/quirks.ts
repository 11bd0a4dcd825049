import type { Adapter, Message, StateAdapter } from 'chat';

/** What an adapter's `postMessage` gets. A text that is `escaped` has to be sent as it is. */
export type Post = { raw: string; escaped?: true };

/** A platform's refusal of a send, in HTTP's terms even where the platform has its own. */
export interface Refusal {
  /** None if no answer came. */
  status?: number;
  /** The platform's own name or number for it. */
  code?: string | number;
  retryAfterMs?: number;
  /** Replaces the advice that goes with the status. */
  advice?: string;
}

/**
 * Where one adapter departs from the generic contract. An unknown adapter has none of these.
 * `Inside` names the members of the adapter that they rely on.
 */
export interface Quirks<Inside = unknown> {
  /** Changes the adapter itself, as it is wrapped. */
  patch?(adapter: Adapter & Inside): void;
  /** Members to swap on the Chat's state, as this adapter sees it. */
  state?(state: StateAdapter, adapter: Adapter & Inside): Partial<StateAdapter>;
  /** All it reads of a webhook is the headers and the JSON, which is quicker to provide than a `Request`. */
  readsOnlyJson?: boolean;
  /** The platform checks a webhook's URL with a GET request, which the adapter answers. */
  verifiesByGet?: boolean;
  /** Room for its longest addresses, where the default is too little. */
  addressMaxChars?: number;
  /** Its slash commands are ordinary messages, which `parseMessage` rebuilds. */
  commandsAreMessages?: boolean;
  /** Whether a webhook that has handed nothing over may still do so in a `waitUntil` task. Unset: any task may. */
  handsOverLate?(adapter: Adapter & Inside): boolean;
  /** Stops taking messages from the platform. Called as the channel begins to stop. */
  stopReceiving?(adapter: Adapter & Inside): Promise<void> | undefined;
  /** Corrects a message, in place, before any step sees it. */
  correct?(message: Message, adapter: Adapter & Inside): void;
  /** The platform's limit for one message, where it is below ours. */
  maxChars?: number;
  /** Makes a text read as written and ping nobody. */
  escape?(text: string): string;
  /** What the adapter makes of a text that is not escaped, where that can be longer. */
  rewrite?(text: string, adapter: Adapter & Inside): string | undefined;
  /** Reads what the adapter's `postMessage` threw. */
  readError?(error: unknown): Refusal;
}
