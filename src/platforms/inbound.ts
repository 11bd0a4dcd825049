import type { Adapter, Message, StateAdapter } from 'chat';

/**
 * Where one adapter departs from the generic contract, on the way in.
 * `Inside` names the members of the adapter that they rely on.
 */
export interface Inbound<Inside = unknown> {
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
}
