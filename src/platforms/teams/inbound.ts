import type { Inbound } from '../inbound.js';
import { deferMarkdown, type ParsesMarkdown } from '../lazy-markdown.js';
import { readHtml, readPlain } from './html.js';

export const inbound: Inbound<ParsesMarkdown> = {
  patch: (adapter) => deferMarkdown(adapter, readHtml),
  // A thread id holds the conversation's id and the service's URL, and is encoded twice over.
  addressMaxChars: 1024,
  handsOverLate: () => false,
  // A click on a card comes as a message too.
  countMessages: ({ type, value }: { type?: string; value?: { actionId?: string } }) =>
    Number(type === 'message' && !value?.actionId),

  correct(message) {
    // It reads even plain text as HTML.
    const { text, textFormat } = (message.raw ?? {}) as { text?: string; textFormat?: string };
    if (text !== undefined && textFormat === 'plain') message.text = readPlain(text);
  },
};
