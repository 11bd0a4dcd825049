import type { Button } from '../../core/outgoing.js';
import { linkUrls } from '../../text/markdown/autolink.js';
import type { Block, Span } from '../../text/markdown/tree.js';
import { asBasic, plainBullet } from '../../text/markdown/write.js';

/** Teams makes two messages of a text with a card, and cannot edit those. So the text goes into the card. */
export function toCard(blocks: Block[], buttons: Button[]): object {
  // Runs are shown as they are, whereas a `TextBlock` is Markdown without code.
  const body = toParagraphs(blocks)
    .map((spans) => spans.filter(({ text }) => text).flatMap(linkUrls))
    .filter((spans) => spans.length > 0)
    .map((spans) => ({ type: 'RichTextBlock', inlines: spans.map(toRun) }));
  const actions = buttons.map((button) =>
    'id' in button
      ? { type: 'Action.Submit', title: button.label, data: { actionId: button.id, value: button.value } }
      : { type: 'Action.OpenUrl', title: button.label, url: button.url },
  );
  return {
    contentType: 'application/vnd.microsoft.card.adaptive',
    content: { type: 'AdaptiveCard', version: '1.4', body, actions, msteams: { width: 'full' } },
  };
}

function toParagraphs(blocks: Block[]): Span[][] {
  return blocks.map(asBasic).flatMap((block): Span[][] => {
    switch (block.type) {
      case 'paragraph':
        return [block.spans];
      case 'code':
        return [[{ text: block.text, code: true }]];
      case 'quote':
        return toParagraphs(block.blocks).map((spans) => [{ text: '> ' }, ...spans]);
      case 'list':
        return block.items.flatMap(({ checked, blocks }, index) => {
          const bullet = plainBullet(block.start === undefined ? undefined : block.start + index, checked);
          const [first = [], ...rest] = toParagraphs(blocks);
          return [[{ text: bullet }, ...first], ...rest.map((spans) => [{ text: '\u2003' }, ...spans])];
        });
    }
  });
}

function toRun({ text, bold, italic, strike, code, href }: Span): object {
  return {
    type: 'TextRun',
    text,
    weight: bold && 'Bolder',
    italic,
    strikethrough: strike,
    fontType: code && 'Monospace',
    selectAction: href && { type: 'Action.OpenUrl', url: href },
  };
}
