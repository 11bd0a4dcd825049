/** An event for an app that is not a Workspace add-on. */
interface ClassicEvent {
  type?: string;
  space?: object;
  message?: object;
  user?: object;
  common?: object;
}

/** A classic event in the shape of an add-on's, which is all that the adapter reads. Any other is left as it is. */
export function asAddOnEvent<Event extends ClassicEvent>(event: Event): Event | object {
  const { type, space, message, user, common } = event;
  const said = message && { messagePayload: { space, message } };
  if (type === 'MESSAGE') return { chat: { user, ...said } };
  // A mention can add the app to a space, and then comes with this event alone.
  if (type === 'ADDED_TO_SPACE') return { chat: { user, addedToSpacePayload: { space }, ...said } };
  if (type !== 'CARD_CLICKED') return event;
  return { commonEventObject: common, chat: { user, buttonClickedPayload: { space, message, user } } };
}
