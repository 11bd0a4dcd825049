import type { RunRequest } from '../../core/host.js';
import type { ConversationMessage } from '../../core/run.js';

export function userMessage({ input, conversation }: RunRequest): ConversationMessage {
  const { author, attachments } = input.message;
  const text = conversation?.text ?? input.message.text;
  const from = input.event === 'direct' ? undefined : author;
  // As JSON, so that neither a name nor a text can pose as another speaker.
  return { role: 'user', content: from || attachments ? JSON.stringify({ from, text, attachments }) : text };
}
