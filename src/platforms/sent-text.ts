import type { Draft } from './outbound.js';

/** A draft's text for a call that goes round the adapter. Only one that is not escaped gets its `{{emoji:…}}` expanded. */
export async function sentText({ text, kind }: Draft, platform: 'teams' | 'gchat' | 'github'): Promise<string> {
  return kind === 'raw' ? (await import('chat')).convertEmojiPlaceholders(text, platform) : text;
}
