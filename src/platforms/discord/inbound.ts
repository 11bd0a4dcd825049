import type { Inbound } from '../inbound.js';
import { deferMarkdown, type ParsesMarkdown } from '../lazy-markdown.js';

export const inbound: Inbound<ParsesMarkdown> = {
  // For uploads and commands.
  reads: ['apiBaseUrl', 'requestContext', 'discordFetch'],
  patch: (adapter) => deferMarkdown(adapter),
  // Its tasks are the Chat's handlers for interactions, whose answer Discord wants first.
  handsOverLate: () => false,
  countMessages: ({ type }: { type?: string }) => Number(type === 'GATEWAY_MESSAGE_CREATE'),
};
