import { defuseEmoji, defuseHtml } from '../../text/escapes.js';
import { readAdapterError } from '../adapter-error.js';
import type { Quirks } from '../quirks.js';

const CHARACTERS: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };

export const teams: Quirks = {
  // A thread id holds the conversation's id and the service's URL, and is encoded twice over.
  addressMaxChars: 1024,
  handsOverLate: () => false,

  correct(message) {
    // It reads even plain text as HTML and Markdown: `2*3*4` is `234`.
    const { text, textFormat } = (message.raw ?? {}) as { text?: string; textFormat?: string };
    if (text === undefined || textFormat !== 'plain') return;
    message.text = text
      .replace(/<at>([^<]*)<\/at>/g, '@$1')
      .replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name: string) => CHARACTERS[name] as string)
      .trim();
  },

  // A mention takes an entity beside the text, so no text pings.
  escape: (text) => defuseEmoji(defuseHtml(text)),
  readError: readAdapterError,
};
