import type { RunRequest } from '../../core/host.js';
import type { Json } from '../../core/messages.js';

/** A message in the AI SDK's format. */
export type ConversationMessage = { role: 'user' | 'assistant' | 'tool'; content: string | Json[] };

/** What one finished run adds to its conversation. */
export type Turn = { messages: ConversationMessage[]; taint: string[] };

/** The newest turns that fit. Only whole ones, so that no tool call is parted from its result. */
export function recentTurns(turns: Turn[], maxMessages: number): Turn[] {
  let room = maxMessages;
  return turns.slice(turns.findLastIndex(({ messages }) => (room -= messages.length) < 0) + 1);
}

export function userMessage({ input, conversation }: RunRequest): ConversationMessage {
  const { author, attachments } = input.message;
  const text = conversation?.text ?? input.message.text;
  const from = input.event === 'direct' ? undefined : author;
  // As JSON, so that neither a name nor a text can pose as another speaker.
  return { role: 'user', content: from || attachments ? JSON.stringify({ from, text, attachments }) : text };
}
