import type { Adapter } from 'chat';
import type { PlatformFailure } from '../core/failure.js';
import type { Button, OutgoingFile } from '../core/outgoing.js';
import type { Block } from '../text/markdown/tree.js';

/** What an adapter's `postMessage` gets. A text that is `escaped` has to be sent as it is. */
export type Post = { raw: string; escaped?: true };

/** Markdown as one platform takes it. */
export interface Styled {
  /** Escaped, so that it pings nobody. Its length is what counts towards the limit. */
  text: string;
  /** What goes beside the text, such as Telegram's entities. It has to be JSON. */
  markup?: unknown;
}

/** One message, ready to be posted or to replace another. */
export interface Draft extends Styled {
  /** With `raw`, the user has turned our escapes off. */
  kind: 'escaped' | 'raw' | 'markdown';
  buttons: Button[];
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
  /** Shows a document in the platform's own styling. Without it, Markdown goes out as plain text. */
  markdown?(blocks: Block[], source: string): Styled;
  /** Posts a draft that has Markdown or buttons. Any other goes to `postMessage`. */
  post?(adapter: Adapter & Inside, threadId: string, draft: Draft): Promise<{ id: string }>;
  /** Without it, a change is posted as a new message. */
  edits?: {
    /** Replaces the text and the buttons. To change nothing is no error. */
    edit(adapter: Adapter & Inside, threadId: string, id: string, draft: Draft): Promise<unknown>;
    remove(adapter: Adapter & Inside, threadId: string, id: string): Promise<unknown>;
    /** The shortest time between a stream's updates that the platform's rate limit allows. */
    everyMs(threadId: string): number;
  };
  /** Without it, files are refused. */
  files?: {
    /** Why the platform would drop this file. It names the limit, and goes on from "A file cannot be sent:". */
    problem(file: OutgoingFile, threadId: string): string | undefined;
    /** Posts one file, with no text. */
    upload(adapter: Adapter & Inside, threadId: string, file: OutgoingFile): Promise<unknown>;
  };
  /** Without it, links become text and other buttons are refused. */
  buttons?: {
    /** False if only ids can be buttons, so that links become text. */
    links: boolean;
    /** The limit for a text with buttons, where it is a lower one. */
    maxChars?: number;
    /** Why the platform would cut or reject these. It names the limit, and goes on from "The buttons cannot be sent:". */
    problem(buttons: Button[]): string | undefined;
  };
  /** `emoji` is the character itself. One that the platform lacks has to throw, not turn into another. */
  react?(adapter: Adapter & Inside, threadId: string, messageId: string, emoji: string): Promise<unknown>;
  /** `messageId` is the message that is being answered. */
  typing?(adapter: Adapter & Inside, threadId: string, messageId: string): Promise<unknown>;
  /** Reads what a post threw, where its status does not say it all. A step's own post may throw anything. */
  readError?(this: void, error: object): PlatformFailure;
}

/** A draft's text as an adapter's `postMessage` and `editMessage` take it. */
export function toPost({ text, kind }: Draft): Post {
  return kind === 'raw' ? { raw: text } : { raw: text, escaped: true };
}
