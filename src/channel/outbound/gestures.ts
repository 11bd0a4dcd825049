import { type Clock, TIMED_OUT, within } from '../../core/clock.js';
import { CHAT_TIMEOUT_MS } from '../../core/constants.js';
import type { AddressBook } from '../address-book.js';

/** @internal What a host can do in a chat beside sending. Where the platform lacks it, it does nothing. */
export interface Gestures {
  /** How often a stream may be updated. None if nothing can be edited. */
  editEveryMs?: number;
  react(messageId: string, emoji: string): Promise<void>;
  typing(messageId: string): Promise<void>;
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
  async function bounded(work: Promise<unknown> | undefined): Promise<void> {
    if (work && (await within(clock, timeoutMs, work)) === TIMED_OUT)
      throw new DOMException('Timed out', 'TimeoutError');
  }
  return {
    editEveryMs: quirks.edits?.everyMs(threadId),
    react: async (messageId, emoji) => bounded(quirks.react?.(adapter, threadId, messageId, emoji)),
    typing: async (messageId) => bounded(quirks.typing?.(adapter, threadId, messageId)),
  };
}
