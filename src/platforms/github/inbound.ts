import type { Inbound } from '../inbound.js';
import { deferMarkdown, type ParsesMarkdown } from '../lazy-markdown.js';

type Event = { action?: string; comment?: object; sender?: { id: number } };

export const inbound: Inbound<ParsesMarkdown> = {
  patch: (adapter) => deferMarkdown(adapter),
  handsOverLate: () => false,
  // This counts comments on discussions and commits too, which it does not read.
  countMessages: ({ action, comment, sender }: Event, { botUserId }) =>
    Number(action === 'created' && comment !== undefined && String(sender?.id) !== botUserId),

  correct(message, adapter) {
    // It starts even if it cannot learn its own id.
    const { author } = message;
    if (!adapter.botUserId) {
      author.isMe ||= author.isBot === true || author.userName.toLowerCase() === adapter.userName.toLowerCase();
    }
  },
};
