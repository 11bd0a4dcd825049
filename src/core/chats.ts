import type { Interaction } from './messages.js';
import type { Button } from './outgoing.js';

/** One message of a chat, as people saw it. */
export interface TranscriptEntry {
  /** Pass it as `after` to get the entries before this one. */
  id: string;
  at: Date;
  from: 'person' | 'bot' | 'staff';
  name?: string;
  text: string;
  /** The run that a person's message started, or that wrote this text. What intake dealt with by itself has none. */
  runId?: string;
  /** The platform's id of a person's message. In a chat with no platform, a message with buttons has one too. */
  messageId?: string;
  /** Set if `text` is Markdown. */
  format?: 'markdown';
  files?: { name?: string; mimeType?: string; size?: number }[];
  /** The files that came with a person's message, and could not be downloaded. */
  missingFiles?: { type: string; name?: string }[];
  buttons?: Button[];
  /** Set if the platform accepted the message, and later said that it could not deliver it, or a part of it. */
  undelivered?: true;
  /** Set for a click or a command. */
  interaction?: Interaction;
}

/** How far a run has come. The answer to a question goes on as the run that asked. */
export interface RunProgress {
  status: 'queued' | 'running' | 'waiting' | 'done' | 'failed';
  /** The words of the message that started it, as they were stored. */
  text: string;
  /** What it has sent to its own chat so far, oldest first, but for what steps said before a retry. It is at least as new as `status`. */
  sent: TranscriptEntry[];
  /** The id of the entry that is a stream's text so far. */
  writing?: string;
}

/** What is going on in a chat. */
export interface ChatStatus {
  /** `staff` is a pause, `approval` and `question` are what a run waits for, and `failed` is the last message's run. */
  state: 'idle' | 'working' | 'retrying' | 'approval' | 'question' | 'staff' | 'failed';
  /** A run's temporary message, such as that of `showProgress`. */
  progress?: string;
  /** The runs that are queued or running, oldest first. */
  runIds: string[];
}

/** What a host shows of its chats, for an adapter that serves them itself. */
export interface Transcripts {
  /** The latest `limit` entries, oldest first. With `after`, those before the entry with that id. */
  read(address: string, page?: { limit?: number; after?: string }): Promise<TranscriptEntry[]>;
  /** Nothing for a run that has been pruned or erased. */
  progress(runId: string): Promise<RunProgress | undefined>;
  /** The message with buttons that has this `messageId`, as it is now. An answered question keeps only the chosen one. */
  find(address: string, messageId: string): Promise<TranscriptEntry | undefined>;
  status(address: string): Promise<ChatStatus>;
  /** One quick read. It changes whenever the status or the latest 101 entries do. */
  version(address: string): Promise<string>;
  /** Returns a function that says how far these runs of a chat have come. From its second call until `signal` aborts, it waits for news. */
  follow(
    address: string,
    runIds: string[],
    signal: AbortSignal,
  ): () => Promise<{ runs: (RunProgress | undefined)[]; status: ChatStatus }>;
  /** Retries a failed run for its sender. It refuses one that was dismissed, or has a `once` that was cut off. */
  retry(runId: string): Promise<'retried' | 'refused' | 'not failed'>;
}
