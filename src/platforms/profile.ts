import type { ChatInstance, Message } from 'chat';
import type { Transcripts } from '../core/chats.js';
import type { Clock } from '../core/clock.js';
import type { PlatformFailure } from '../core/failure.js';
import type { StoredRun } from '../core/host.js';
import type { Interaction, Surrounding, ThreadMessage } from '../core/messages.js';
import type { Button, Extras, OutgoingFile } from '../core/outgoing.js';

/**
 * All that chatlane knows of one platform. An ability goes through the Chat SDK's own `Adapter` method, unless it is
 * given a function. `false` takes one from a known platform.
 */
export interface AdapterProfile {
  /** The limit for one message, as sent. Default 4,096. It cannot raise a known platform's. */
  maxChars?: number;
  /** Makes a text read as written and ping nobody. */
  escape?: (text: string) => string;
  /** `true` if the adapter takes CommonMark. A function writes the platform's own markup, and escapes it too. */
  markdown?: boolean | ((markdown: string) => string | Pick<Draft, 'text' | 'markup'>);
  /**
   * Posts every text in place of `postMessage`. `key` is 25 hex digits, the same only on a retry.
   * After a stream's post got no answer, the next has its key and a newer text: return the first one's id, and it is edited.
   */
  post?: (threadId: string, draft: Draft, key: string) => Promise<{ id: string }>;
  /** Without them a stream is posted once, at its end, and a change as a new message. */
  edits?: false | Edits;
  /** Without them, files are refused. */
  files?: false | Files;
  /** Without them, links become text and other buttons are refused. */
  buttons?: false | Buttons;
  /** `emoji` is the character itself. One that the platform lacks has to throw, not turn into another. */
  reactions?: boolean | ((threadId: string, messageId: string, emoji: string) => Promise<unknown>);
  /** `messageId` is the message that is being answered. `status` is for a platform with a status line, and is not escaped. */
  typing?: boolean | ((threadId: string, messageId: string, status?: string) => Promise<unknown>);
  /** For an indicator that does not fade by itself. Called when an attempt that has shown it ends. */
  clearTyping?: (threadId: string) => Promise<unknown>;
  /** Up to `limit` of a thread's latest messages before the one with the id `before`, oldest first. */
  history?: boolean | ((threadId: string, before: string, limit: number) => Promise<ThreadMessage[]>);
  /** How many posts and edits the platform takes in all and in each chat, and how many `edits` if it takes fewer of those. */
  rate?: false | (Rate & { chat?: Rate | ((threadId: string) => Rate); edits?: Rate });
  /**
   * For an adapter that serves several tenants: whose message this is. It is stored with the chat.
   * It also gets clicks, commands and reactions, whose `raw` may differ. `undefined` leaves the chat as it is.
   */
  tenantOf?: (message: Message) => string | undefined;
  /** Wraps every call to the adapter for a chat that has a tenant. If it throws before the call, a send waits as in an outage. */
  asTenant?: <Result>(tenant: string, call: () => Promise<Result>) => Promise<Result>;

  /**
   * For a chat that people read from its transcript. It answers each GET and POST in place of `handleWebhook`.
   * `post` then has only to return an id, since a send counts as made once the transcript has it.
   */
  serve?: (request: Request, context: ServeContext) => Promise<Response>;
  /** What `serve` takes in place of GET and POST at the adapter's own path, with a body of up to 1 MiB. */
  serves?: { methods?: string[]; subpaths?: RegExp; bodyLimitBytes?: number };
  /** Whether a message that was not stored comes again. Unset: only a webhook's does. A bot holds the others itself. */
  redelivers?: boolean;
  /** Whether a webhook that has handed nothing over may still do so in a `waitUntil` task. Unset: any task may, and is awaited. */
  handsOverLate?: boolean;
  /**
   * Reads what a post or a download threw, where its status does not say it all. A step's own post may throw anything.
   * A download's 400, 403, 410 or 413 ends its retries, unless it is `temporary`.
   */
  readError?: (error: object) => PlatformFailure;
  /** Nothing for a click that is no agent's business, such as one in a dialog. */
  readClick?: (event: ClickEvent) => ClickReading | undefined;
  readCommand?: (event: CommandEvent) => CommandReading;
  readReaction?: (event: ReactionEvent) => ReactionReading;
  /**
   * What a message answers or forwards, and its place in a thread. Called for every message, so it asks nobody.
   * Default: the SDK's `message.replyTo`.
   */
  readQuotes?: (message: Message, threadId: string) => Surrounding | undefined;
  /** The thread that replies to a post will be in, if that is a new one. */
  threadUnder?: (postedIn: string, postId: string) => string | undefined;
  /** What may follow `@` where this message mentions the bot, beside the adapter's `userName` and `botUserId`. */
  botNames?: (message: Message) => string[];
  /** Whether a message is only the platform's word of an event, such as a pin. It is skipped. */
  isNotice?: (message: Message) => boolean;
}

/** One message, ready to be posted or to replace another. */
export interface Draft {
  /** `markdown` is styled, and the others are plain text: `raw` has not been through `escape`. */
  kind: 'escaped' | 'raw' | 'markdown';
  /** Its length is what counts towards the limit. */
  text: string;
  /** What `markdown` returned beside the text, such as Telegram's entities. It has to be JSON. */
  markup?: unknown;
  buttons: Button[];
}

export interface Edits {
  /** The shortest time between a stream's updates. */
  everyMs: number | ((threadId: string) => number);
  /** The chat can only add to a text, so a stream's open Markdown is not closed meanwhile. */
  appendOnly?: boolean;
  /** Replaces the text and the buttons. To change nothing is no error. */
  edit?: (threadId: string, id: string, draft: Draft) => Promise<unknown>;
  remove?: (threadId: string, id: string) => Promise<unknown>;
}

export interface Files {
  maxBytes?: number;
  /** Any other reason why the platform would drop a file. It goes on from "A file cannot be sent:". */
  problem?: (file: OutgoingFile) => string | undefined;
  /** Posts one file, with no text. */
  upload?: (threadId: string, file: OutgoingFile, key: string) => Promise<unknown>;
}

export interface Buttons {
  /** How many one message takes. */
  max?: number;
  labelChars?: number;
  idChars?: number;
  valueChars?: number;
  urlChars?: number;
  /** The limit for all of a message's buttons, as JSON. */
  maxBytes?: number;
  /** The limit for a text with buttons, where it is a lower one. */
  textChars?: number;
  /** Whether a button can be a link, or a link to that URL. Default true. Other links become text. */
  links?: boolean | ((url: string) => boolean);
  /** With `false`, a question's options are numbered lines instead. */
  questions?: boolean;
  /** Any other reason why the platform would cut or reject these. It goes on from "The buttons cannot be sent:". */
  problem?: (buttons: Button[]) => string | undefined;
}

/** What `serve` has of its channel. Where `Transcripts` takes an address, it takes a thread's id. It checks nobody's right to a thread or a run. */
export interface ServeContext {
  /** A POST's body. The request's own has been read. */
  body: Uint8Array;
  /** What follows the adapter's own path and a slash, as it is in the URL. */
  subpath: string;
  /** Passes a message through intake, or with `click` its sender's click on a button. It never rejects. */
  accept(message: Message, click?: Omit<Extract<Interaction, { type: 'action' }>, 'type'>): Promise<Accepted>;
  /** Like the members down to `cancel`, it rejects while the store is away, which is reported once. */
  transcript: Transcripts['read'];
  progress: Transcripts['progress'];
  find: Transcripts['find'];
  status: Transcripts['status'];
  version: Transcripts['version'];
  follow: Transcripts['follow'];
  retry: Transcripts['retry'];
  /** Cancels a person's unfinished runs in a thread, and returns how many. */
  cancel(threadId: string, authorId: string): Promise<number>;
  clock: Clock;
  /** Aborts when the channel begins to stop. */
  stopping: AbortSignal;
  /** Makes that stop wait for work that outlasts the answer, such as a stream. */
  waitUntil(work: Promise<unknown>): void;
}

export interface Accepted {
  /** That of intake's outcome. A message that has `failed` should be sent again. */
  status: 'accepted' | 'skipped' | 'refused' | 'failed';
  /** Why it was skipped: `decided` for a click that answered a question or an approval. */
  reason?: string;
  runs: StoredRun[];
  /** Its words as the steps left them. */
  text: string;
  /** What intake steps have sent to its chat. No run has that. */
  sent: ({ text: string; messageId?: string } & Pick<Extras, 'format' | 'buttons'>)[];
}

export type Rate = { posts: number; perMs: number };

export type ClickEvent = Parameters<ChatInstance['processAction']>[0];
export type CommandEvent = Parameters<ChatInstance['processSlashCommand']>[0];
export type ReactionEvent = Parameters<ChatInstance['processReaction']>[0];

/** What the platform's raw data adds to an adapter's event, or corrects in it. */
interface Reading {
  /** The same on a redelivery, and different the next time. Without one, each delivery counts. */
  eventId?: string;
  /** As a message written in that place would have it. */
  threadId?: string;
}

export type ClickReading = Reading & Partial<Pick<ClickEvent, 'actionId' | 'value' | 'messageId'>>;

/** `emoji` is the character, or `:name:` for a custom one. */
export type ReactionReading = Reading &
  Partial<Pick<ReactionEvent, 'added' | 'messageId' | 'user'>> & { emoji?: string };

export interface CommandReading extends Reading {
  text?: string;
  /** Replaces the adapter's answer to the webhook. */
  answer?: Response;
  /** Tells the platform that it arrived, if it came by no webhook. */
  acknowledge?(): Promise<unknown>;
}
