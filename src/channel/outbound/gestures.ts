import { type Clock, TIMED_OUT, within } from '../../core/clock.js';
import { CHAT_TIMEOUT_MS } from '../../core/constants.js';
import type { ThreadMessage } from '../../core/messages.js';
import type { AddressBook } from '../address-book.js';

/** @internal What a host can do in a chat besides sending. A method does nothing where the platform lacks the ability. */
export interface Gestures {
  /** The chat that the address's thread is in. */
  channelId(): string;
  /** What people call that chat, if the platform says. */
  chatName(): Promise<string | undefined>;
  /** How often a stream may be updated. None if nothing can be edited. */
  editEveryMs?: number;
  react(messageId: string, emoji: string): Promise<unknown>;
  typing(messageId: string): Promise<unknown>;
  threadMessages(before: string, limit: number): Promise<ThreadMessage[]>;
}

export function gesturesAt(
  address: string,
  addresses: AddressBook,
  clock: Clock,
  timeoutMs = CHAT_TIMEOUT_MS,
): Gestures {
  const { link, target } = addresses.lookUp(address);
  const { adapter, quirks } = link;
  const { threadId } = target;
  async function withTimeout<T>(work: Promise<T> | undefined): Promise<T | undefined> {
    const result = work && (await within(clock, timeoutMs, work));
    if (result === TIMED_OUT) throw new DOMException('Timed out', 'TimeoutError');
    return result;
  }
  return {
    channelId: () => adapter.channelIdFromThreadId(threadId),
    chatName: async () => (await withTimeout(adapter.fetchThread(threadId)))?.channelName,
    threadMessages: async (before, limit) =>
      (await withTimeout(quirks.threadMessages?.(adapter, threadId, before, limit))) ?? [],
    editEveryMs: quirks.edits?.everyMs(threadId),
    react: async (messageId, emoji) => withTimeout(quirks.react?.(adapter, threadId, messageId, emoji)),
    typing: async (messageId) => withTimeout(quirks.typing?.(adapter, threadId, messageId)),
  };
}
