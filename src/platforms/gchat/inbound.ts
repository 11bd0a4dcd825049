import type { Inbound } from '../inbound.js';

interface GoogleMessage {
  text?: string;
  annotations?: { userMention?: { user?: { name?: string; type?: string } } }[];
}

/** A webhook's event, or a notification from Pub/Sub. */
type Raw = { chat?: { messagePayload?: { message: GoogleMessage } }; message?: GoogleMessage };

export const inbound: Inbound = {
  handsOverLate: () => false,

  correct(message, { botUserId }) {
    const raw = message.raw as Raw | undefined;
    const { text, annotations = [] } = raw?.chat?.messagePayload?.message ?? raw?.message ?? {};
    if (text === undefined) return;
    // Its text has been through Markdown: `2*3*4` is `234`.
    message.text = text;
    // It never says what is a mention. Without its own id, any app's has to count.
    message.isMention = annotations.some(({ userMention }) =>
      botUserId ? userMention?.user?.name === botUserId : userMention?.user?.type === 'BOT',
    );
  },
};
