import type { Inbound } from '../inbound.js';
import { deferMarkdown, type ParsesMarkdown } from '../lazy-markdown.js';

export const inbound: Inbound<ParsesMarkdown & { webhookVerifier?: unknown }> = {
  // For uploads and commands.
  reads: ['apiBaseUrl', 'requestContext', 'discordFetch'],
  patch: (adapter) => deferMarkdown(adapter),
  // A verifier is the user's own code, which may pass the request on.
  readsPlainly: (adapter) => !adapter.webhookVerifier,
  // Its tasks are the Chat's handlers for interactions, whose answer Discord wants first.
  handsOverLate: () => false,
  countMessages: ({ type }: { type?: string }) => Number(type === 'GATEWAY_MESSAGE_CREATE'),
};
