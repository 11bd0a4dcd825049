import type { Message } from 'chat';

/**
 * For a message that came while others of its thread were in the intake: resolves once those have passed the whole
 * stack. A host's `dispatch` waits only for their outcomes, which is too soon to read what their steps then write.
 */
export const earlierMessages = new WeakMap<Message, Promise<unknown>>();
