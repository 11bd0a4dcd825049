import { convertEmojiPlaceholders } from 'chat';
import { parseMarkdown } from '../text/markdown/parse.js';
import type { Block } from '../text/markdown/tree.js';
import type { Draft } from './profile.js';

/** What a patched `postMessage` gets. A text that is `escaped` has to be sent as it is. */
export type Post = { raw: string; escaped?: true };

export function toPost({ text, kind }: Draft): Post {
  return kind === 'raw' ? { raw: text } : { raw: text, escaped: true };
}

/** Whether the adapter's own `postMessage` will do for a draft. */
export function isPlain({ kind, buttons }: Draft): boolean {
  return kind !== 'markdown' && buttons.length === 0;
}

/** A draft's text for a call that goes round the adapter. Only one that is not escaped gets its `{{emoji:…}}` expanded. */
export function sentText({ text, kind }: Draft, platform: 'teams' | 'gchat' | 'github'): string {
  return kind === 'raw' ? convertEmojiPlaceholders(text, platform) : text;
}

let last: { markdown: string; blocks: Block[] } | undefined;

/** A text's blocks, which nobody may change. The latest are kept, since its styled and its plain draft both need them. */
export function blocksOf(markdown: string): Block[] {
  if (last?.markdown !== markdown) last = { markdown, blocks: parseMarkdown(markdown) };
  return last.blocks;
}

/** A button's id and value, as the Telegram and WhatsApp adapters read them from a click. */
export function toCallbackData({ id, value }: { id: string; value?: string }): string {
  return `chat:${JSON.stringify({ a: id, v: value })}`;
}
