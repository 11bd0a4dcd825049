import type { StepChannel } from '../../core/channel.js';
import { type Clock, TIMED_OUT, within } from '../../core/clock.js';
import { CHAT_TIMEOUT_MS } from '../../core/constants.js';
import { sendFailure } from '../../steps/outbound/send-failure.js';
import type { Destination } from '../address-book.js';
import { deletePost } from './adapter-post.js';
import type { Pacer } from './pacer.js';

export type ChatActions = ReturnType<typeof chatActions>;

/** What a host can do in a chat besides sending. A method does nothing where the platform lacks the ability. */
export function chatActions(
  channel: StepChannel,
  { link, target }: Destination,
  clock: Clock,
  pacer?: Pacer,
  timeoutMs = CHAT_TIMEOUT_MS,
) {
  const { adapter, profile, tenants } = link;
  const { threadId } = target;
  const everyMs = profile.edits?.everyMs;
  const fetchThread = () => adapter.fetchThread(threadId);
  async function withTimeout<T>(work: Promise<T> | undefined): Promise<T | undefined> {
    const result = work && (await within(clock, timeoutMs, work));
    if (result === TIMED_OUT) throw new DOMException('Timed out', 'TimeoutError');
    return result;
  }
  return {
    /** The chat that the address's thread is in. */
    channelId: () => adapter.channelIdFromThreadId(threadId),
    /** What people call that chat, if the platform says. */
    chatName: async () => (await withTimeout(tenants?.call(threadId, fetchThread) ?? fetchThread()))?.channelName,
    threadMessages: async (before: string, limit: number) =>
      (await withTimeout(profile.history?.(threadId, before, limit))) ?? [],
    /** The thread that the replies to a post are in. None where a post begins no thread. */
    threadUnder: profile.threadUnder && ((postId: string) => profile.threadUnder?.(threadId, postId)),
    /** How often a stream may be updated. None if nothing can be edited. */
    editEveryMs: typeof everyMs === 'function' ? everyMs(threadId) : everyMs,
    appendOnly: profile.edits?.appendOnly,
    /** Whether people read it from its transcript. */
    isServed: profile.serve !== undefined,
    /** Pays for a stream's update, if the platform's rate has room for one now. Absent where nothing is paced. */
    spendOnUpdate: pacer && ((isFirst: boolean) => pacer.spendOnUpdate(threadId, isFirst)),
    remove: (postId: string) =>
      withTimeout(deletePost(profile, threadId, postId)).catch((cause: unknown) => {
        throw sendFailure({ channel, target, clock, readError: profile.readError }, cause);
      }),
    react: async (messageId: string, emoji: string) => withTimeout(profile.reactions?.(threadId, messageId, emoji)),
    typing: async (messageId: string, status?: string) => withTimeout(profile.typing?.(threadId, messageId, status)),
    /** None where the indicator fades by itself. */
    clearTyping: profile.typing && profile.clearTyping && (async () => withTimeout(profile.clearTyping?.(threadId))),
  };
}
