import type { Adapter, Message, StateAdapter } from 'chat';

/** Told what an adapter does with the Chat's state. */
export interface StateWatch {
  /** A mark of a delivered event was kept from the state. */
  hidMark(): void;
  /** Reports, once, that the adapter is not as a workaround expects. */
  reportMismatch(how: string): void;
}

/**
 * Where one adapter departs from the generic contract, on the way in.
 * `Inside` names the members of the adapter that they rely on.
 */
export interface Inbound<Inside = unknown> {
  /** Changes the adapter itself, as it is wrapped. */
  patch?(adapter: Adapter & Inside): void;
  /** Members that the workarounds use without wrapping them. A missing one is reported at start. */
  reads?: readonly string[];
  /** Members to swap on the Chat's state, as this adapter sees it. */
  state?(state: StateAdapter, adapter: Adapter & Inside, watch: StateWatch): Partial<StateAdapter>;
  /** It marks each webhook's event in the state, and `state` hides that mark. */
  marksEvents?: boolean;
  /** How many messages a webhook's JSON holds for this bot. Receipts, clicks, edits and reactions are none. */
  countMessages?(body: object, adapter: Adapter & Inside): number;
  /** One webhook can hold several messages. */
  batches?: boolean;
  /** All it reads of a webhook is its method, headers and whole body, which are quicker to provide than a `Request`. */
  readsPlainly?(adapter: Adapter & Inside): boolean;
  /** The platform checks a webhook's URL with a GET request, which the adapter answers. */
  verifiesByGet?: boolean;
  /** Room for its longest addresses, where the default is too little. */
  addressMaxChars?: number;
  /** Its slash commands are ordinary messages, which `parseMessage` rebuilds. */
  commandsAreMessages?: boolean;
  /** Whether a webhook that has handed nothing over may still do so in a `waitUntil` task. Unset: any task may. */
  handsOverLate?(adapter: Adapter & Inside): boolean;
  /** It hands over with the webhook's `options`, so it needs no async context unless it `handsOverLate`. */
  passesOptions?: boolean;
  /** Stops taking messages from the platform. Called as the channel begins to stop. */
  stopReceiving?(adapter: Adapter & Inside): Promise<void> | undefined;
  /** Corrects a message, in place, before any step sees it. */
  correct?(message: Message, adapter: Adapter & Inside): void;
}
