import { hash } from 'node:crypto';
import type { IntakeContext } from './intake-context.js';

/** 64 hex digits that are the same on a redelivery. They get stored, so the recipe never changes. */
export function messageKey({ channel, incoming }: IntakeContext, ...purpose: (string | number)[]): string {
  const { adapter, threadId, message } = incoming;
  return hash('sha256', JSON.stringify([channel.name, adapter, threadId, message.author.userId, message.id, purpose]));
}
