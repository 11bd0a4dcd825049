import type { Adapter } from 'chat';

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

/** Where one adapter departs from the generic contract, on the way out. */
export interface Outbound<Inside = unknown> {
  /** Changes how the adapter sends, as it is wrapped. */
  patchSending?(adapter: Adapter & Inside): void;
  /** The platform's limit for one message, where it is below ours. */
  maxChars?: number;
  /** Makes a text read as written and ping nobody. */
  escape?(text: string): string;
  /** What the adapter makes of a text that is not escaped, where that can be longer. */
  rewrite?(text: string, adapter: Adapter & Inside): string | undefined;
  /** Reads what the adapter's `postMessage` threw. */
  readError?(error: unknown): Refusal;
}
