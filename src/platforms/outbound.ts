import type { Adapter } from 'chat';
import type { Refusal } from '../core/failure.js';

/** What an adapter's `postMessage` gets. A text that is `escaped` has to be sent as it is. */
export type Post = { raw: string; escaped?: true };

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
  /** Reads what a post threw, where its status does not say it all. A step's own post may throw anything. */
  readError?(this: void, error: object): Refusal;
}
