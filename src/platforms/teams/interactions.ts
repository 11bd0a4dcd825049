import type { Interactions } from '../interactions.js';

export const interactions: Interactions = {
  readClick({ raw }) {
    const { id, name, replyToId } = raw as { id?: string; name?: string; replyToId?: string };
    // That one asks for a dialog, which has to come back in the webhook's answer.
    return name === 'task/fetch' ? undefined : { eventId: id, messageId: replyToId };
  },
};
