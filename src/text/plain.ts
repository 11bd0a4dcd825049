import { type Button, type Extras, paragraphs } from '../core/outgoing.js';
import { parseMarkdown } from './markdown/parse.js';
import type { Block } from './markdown/tree.js';
import { PLAIN, writeBlocks } from './markdown/write.js';

/** A message for a reader of plain text: with no markup, and with a line for each button that is a link. */
export function toPlainText(text: string, { format, buttons = [] }: Extras, parsed?: Block[]): string {
  const plain = format === 'markdown' ? writeBlocks(parsed ?? parseMarkdown(text), PLAIN).trim() || text : text;
  return buttons.length > 0 ? paragraphs(plain, linkLines(buttons)) : plain;
}

function linkLines(buttons: Button[]): string {
  return buttons.flatMap((button) => ('url' in button ? `${button.label}: ${button.url}` : [])).join('\n');
}
