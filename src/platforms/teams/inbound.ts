import type { Inbound } from '../inbound.js';

const CHARACTERS: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };

export const inbound: Inbound = {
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
};
