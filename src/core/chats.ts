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
  /** The platform's id of a person's message. */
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
  /** What it has sent to its own chat so far, oldest first. It is at least as new as `status`. */
  sent: TranscriptEntry[];
}

/** What a host shows of its chats, for an adapter that serves them itself. */
export interface Transcripts {
  /** The latest `limit` entries, oldest first. With `after`, those before the entry with that id. */
  read(address: string, page?: { limit?: number; after?: string }): Promise<TranscriptEntry[]>;
  /** Nothing for a run that has been pruned or erased. */
  progress(runId: string): Promise<RunProgress | undefined>;
}
