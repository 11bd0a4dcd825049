import { toCallbackData } from '../callback-data.js';
import type { Interactions } from '../interactions.js';

type Tap = { id: string; context?: { id?: string }; interactive?: Partial<Record<Kind, { id: string }>> };
type Kind = 'button_reply' | 'list_reply';

export const interactions: Interactions = {
  readClick({ raw, actionId, value }) {
    const { id, context, interactive } = raw as Tap;
    const data = (interactive?.button_reply ?? interactive?.list_reply)?.id;
    // It gives a button that has no value its label, or its id, for one. And it names the tap as the clicked message.
    const hasValue = data !== undefined && data !== actionId && data !== toCallbackData({ id: actionId });
    return { eventId: id, messageId: context?.id, value: hasValue ? value : undefined };
  },
};
