import { readObject } from '../json.js';

export interface GoogleMessage {
  text?: string;
  /** Only on Pub/Sub's envelope, which is called a message too. */
  attributes?: Record<string, string>;
  annotations?: { startIndex?: number; length?: number; userMention?: { user?: { name?: string; type?: string } } }[];
  matchedUrl?: object;
  slashCommand?: object;
  quotedMessageMetadata?: { quoteType?: string; quotedMessageSnapshot?: { text?: string } };
}

/** A webhook's event, or a notification from Pub/Sub. */
export type GoogleEvent = { chat?: { messagePayload?: { message: GoogleMessage } }; message?: GoogleMessage };
export type Space = { type?: string; spaceType?: string };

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

export function messageIn(raw: unknown): GoogleMessage {
  const event = raw as GoogleEvent | undefined;
  return event?.chat?.messagePayload?.message ?? event?.message ?? {};
}

/**
 * A message's mentions of this app. Without its id, Google's choice of recipient has to tell: Pub/Sub brings all of a
 * space's messages, but the app's own URL gets only its mentions, its commands and the links that it previews.
 */
export function ownMentions(raw: unknown, botUserId: string | undefined) {
  const { annotations = [], matchedUrl, slashCommand } = messageIn(raw);
  if (botUserId) return annotations.filter(({ userMention }) => userMention?.user?.name === botUserId);
  const cameAsMention = (raw as GoogleEvent | undefined)?.chat && !matchedUrl && !slashCommand;
  return cameAsMention ? annotations.filter(({ userMention }) => userMention?.user?.type === 'BOT') : [];
}

export const isDirect = (space?: Space) => space?.type === 'DM' || space?.spaceType === 'DIRECT_MESSAGE';

/** What Pub/Sub pushes. `data` is JSON, in base64. */
export type Push = { message?: { data?: string; attributes?: Record<string, string> } };

const BATCH = /(?<=\.message\.v1\.)batchCreated$|(?<=\.reaction\.v1\.)batch(Created|Deleted)$/;

/** Google sends events that come close together as one, which the adapter ignores. This gives a push for each. */
export function unbatch(push: Push): Push[] {
  const { data = '', attributes } = push.message ?? {};
  const type = attributes?.['ce-type'] ?? '';
  if (!BATCH.test(type)) return [push];
  const batch = readObject(Buffer.from(data, 'base64').toString()) as Record<string, unknown> | undefined;
  const events = batch?.messages ?? batch?.reactions;
  if (!Array.isArray(events)) return [push];
  const single = { ...attributes, 'ce-type': type.replace(BATCH, (kind) => kind.replace('batch', '').toLowerCase()) };
  return events.map((event) => ({
    ...push,
    message: { ...push.message, attributes: single, data: Buffer.from(JSON.stringify(event)).toString('base64') },
  }));
}
