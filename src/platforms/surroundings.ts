import type { Adapter } from 'chat';
import type { ThreadMessage } from '../core/messages.js';

/** What one adapter can tell of the messages around a message: its quote, its forward and its thread. */
export interface Surroundings<Inside = unknown> {
  /** Up to `limit` of a thread's latest messages before the given one, oldest first. */
  threadMessages?(adapter: Adapter & Inside, threadId: string, before: string, limit: number): Promise<ThreadMessage[]>;
}
