import { hash } from 'node:crypto';
import type { ChatIncoming } from '../core/messages.js';
import type { IntakeContext } from './intake-context.js';

/**
 * 64 hex digits that are the same on a redelivery. With no `purpose`, they are the message's idempotency key.
 * They get stored, so the recipe never changes. It reads `incoming`, which no step edits.
 */
export function messageKey({ channel, incoming }: IntakeContext, ...purpose: (string | number)[]): string {
  const { adapter, threadId, message } = incoming;
  const identity = [channel.name, adapter, threadId, message.author.userId, message.id, ...occasion(incoming)];
  return hash('sha256', JSON.stringify(purpose.length > 0 ? [...identity, purpose] : identity));
}

/** What tells an interaction from its message, and from others with that id. */
function occasion({ interaction, message }: ChatIncoming): object[] {
  if (!interaction) return [];
  // One form can make several clicks.
  if (interaction.type === 'action') return [{ action: interaction.id }];
  if (interaction.type === 'command') return [{ command: interaction.name }];
  // Edits are timed to the second. The raw text has no looked-up names, which may differ on a redelivery.
  const text = (message.raw as { text?: unknown } | undefined)?.text ?? message.text;
  return [{ editedAt: message.metadata?.editedAt, text }];
}
