import type { Inbound } from '../inbound.js';

export const inbound: Inbound = {
  handsOverLate: () => false,

  correct(message, adapter) {
    // It starts even if it cannot learn its own id.
    const { author } = message;
    if (!adapter.botUserId) {
      author.isMe ||= author.isBot === true || author.userName.toLowerCase() === adapter.userName.toLowerCase();
    }
    // Its text has lost the Markdown: `2*3*4` is `234`, and a link is only its label.
    message.text = (message.raw as { comment?: { body?: string } } | undefined)?.comment?.body ?? message.text;
  },
};
