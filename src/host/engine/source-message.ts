import type { ChatPayload } from '../../core/messages.js';

/** The id of the platform's message behind a run: for a click, the one with the button. A command or a trigger has none. */
export function sourceMessageId({ interaction, message }: ChatPayload): string | undefined {
  if (interaction?.type === 'action') return interaction.messageId;
  return interaction?.type === 'command' ? undefined : message.id || undefined;
}
