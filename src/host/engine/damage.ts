import { z } from 'zod';
import type { RunRequest } from '../../core/host.js';
import type { ApprovalRecord } from '../stores/approvals.js';

// Checks that what is read back from a store has the fields that the engine needs.

export const text = z.string();
export const texts = z.array(text);
export const parts = z.array(z.object({ type: text }));
const author = z.object({ id: text });

const requestSchema = z.object({
  channel: text,
  address: text,
  taint: texts,
  input: z.object({ adapter: text, event: text, threadId: text, message: z.object({ id: text, text, author }) }),
  conversation: z.object({ account: text, chat: text, audience: text, text }).optional(),
});

const approvalSchema = z.object({
  agent: text,
  channel: text,
  address: text,
  author,
  question: z.object({ body: text, options: z.array(z.object({ id: text })).optional() }),
  decision: z.object({ status: z.enum(['approved', 'denied', 'expired']) }).optional(),
});

const turnSchema = z.object({
  messages: z.array(
    z.object({
      role: z.enum(['system', 'user', 'assistant', 'tool']),
      content: z.union([text, parts]),
    }),
  ),
  taint: texts,
  quoted: z.array(z.unknown()).optional(),
});

export class DamagedError extends Error {
  override readonly name = 'DamagedError';
  readonly retryable = false;

  constructor(what: 'request' | 'journal' | 'approval') {
    super(`The run's ${what} is damaged in the store.`);
  }
}

export const isSoundRequest = (request: RunRequest) => requestSchema.safeParse(request).success;
export const isSoundTurn = (turn: unknown) => turnSchema.safeParse(turn).success;
export const isSoundApproval = (approval: ApprovalRecord) => approvalSchema.safeParse(approval).success;

/** What a list of runs shows in place of a damaged request. */
export function blankRequest(agent: string): RunRequest {
  const message = { id: '', text: '', author: { id: '' } };
  const input = { adapter: '', event: 'direct' as const, threadId: '', channelId: '', message };
  return { agent, channel: '', subscriptionId: '', address: '', idempotencyKey: '', taint: [], input };
}
