import { hash } from 'node:crypto';
import type { IntakeContext } from './intake-context.js';

/**
 * 64 hex digits that are the same on a redelivery. With no `purpose`, they are the message's idempotency key.
 * They get stored, so the recipe never changes. It reads `incoming`, which no step edits.
 */
export function messageKey({ channel, incoming }: IntakeContext, ...purpose: (string | number)[]): string {
  const { adapter, threadId, message } = incoming;
  const identity = [channel.name, adapter, threadId, message.author.userId, message.id];
  return hash('sha256', JSON.stringify(purpose.length > 0 ? [...identity, purpose] : identity));
}
