import type { Interactions } from '../interactions.js';

interface Click {
  /** A classic app's. */
  eventTime?: string;
  chat: { eventTime?: string; buttonClickedPayload: { space: { name: string; type?: string; spaceType?: string } } };
}

export const interactions: Interactions = {
  readClick({ raw, threadId, messageId }, adapter) {
    const { chat, eventTime = chat.eventTime } = raw as Click;
    const { name: spaceName, type, spaceType } = chat.buttonClickedPayload.space;
    const isDM = type === 'DM' || spaceType === 'DIRECT_MESSAGE';
    return {
      // A click has no id, but its time is exact to the microsecond.
      eventId: eventTime && `${messageId}@${typeof eventTime === 'string' ? eventTime : JSON.stringify(eventTime)}`,
      // It takes a click in a direct chat for one in a space's thread.
      threadId: isDM ? adapter.encodeThreadId({ spaceName, isDM }) : threadId,
    };
  },
};
