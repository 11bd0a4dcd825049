import { linkUrls } from '../../text/markdown/autolink.js';
import type { Block, Span } from '../../text/markdown/tree.js';
import { asBasic, boxFor, plainBullet } from '../../text/markdown/write.js';
import { readMarkup } from './markup.js';

// Nothing in a `rich_text` block is parsed, so it needs no escapes. Only an element of its own could ping.

type Part = { type: string; elements: object[]; [field: string]: unknown };
/** Slack nests nothing: a part has an indent, and a border if it is quoted. */
type Place = { indent: number; quoted: boolean };

const SECTION = 'rich_text_section';
const QUOTE = 'rich_text_quote';

export function richText(blocks: Block[]): object {
  const elements: Part[] = [];
  for (const part of toParts(blocks, { indent: 0, quoted: false })) {
    const last = elements.at(-1);
    if (last?.type === part.type && (part.type === SECTION || part.type === QUOTE)) {
      last.elements.push({ type: 'text', text: '\n\n' }, ...part.elements);
    } else if (part.elements.length > 0) elements.push(part);
  }
  return { type: 'rich_text', elements };
}

/** A text in Slack's markup, with its mentions and links but not its styles. */
export function markupAsRichText(text: string): object {
  const elements = (text || ' ').split(/(<[^<>]+>)/).flatMap((part): object[] => {
    const [, sign, target, label] = /^<([@#!]?)([^|]+)(?:\|([^]*))?>$/.exec(part) ?? [];
    if (sign === '@') return [{ type: 'user', user_id: target }];
    if (sign === '#') return [{ type: 'channel', channel_id: target }];
    const isLink = sign === '' && target && label;
    return toElements([isLink ? { text: readMarkup(label), href: readMarkup(target) } : { text: readMarkup(part) }]);
  });
  return { type: 'rich_text', elements: [{ type: SECTION, elements }] };
}

function toParts(blocks: Block[], place: Place): Part[] {
  const prose = (spans: Span[]) => [{ type: place.quoted ? QUOTE : SECTION, elements: toElements(spans) }];
  const code = (text: string) =>
    text ? [{ type: 'rich_text_preformatted', elements: [{ type: 'text', text }], border: Number(place.quoted) }] : [];
  return blocks.map(asBasic).flatMap((block): Part[] => {
    switch (block.type) {
      case 'paragraph':
        return prose(block.spans);
      case 'code':
        return code(block.text);
      case 'quote':
        return toParts(block.blocks, { ...place, quoted: true });
      case 'list':
        return toLists(block, place);
    }
  });
}

/** An item holds one paragraph. Whatever else it has ends the list, which goes on after that. */
function toLists({ start, items }: Extract<Block, { type: 'list' }>, { indent, quoted }: Place): Part[] {
  const parts: Part[] = [];
  let list: Part | undefined;
  items.forEach(({ checked, blocks }, index) => {
    const lead = blocks[0]?.type === 'paragraph' ? blocks[0].spans : undefined;
    if (start === 0 && index === 0) {
      // Slack counts from 1.
      const spans = [{ text: plainBullet(0, checked) }, ...(lead ?? [])];
      parts.push(...toParts([{ type: 'paragraph', spans }], { indent, quoted }));
    } else {
      const style = start === undefined ? { style: 'bullet' } : { style: 'ordered', offset: start - 1 + index };
      if (!list)
        parts.push((list = { type: 'rich_text_list', elements: [], indent, border: Number(quoted), ...style }));
      const elements = toElements([{ text: boxFor(checked) }, ...(lead ?? [])]);
      list.elements.push({ type: SECTION, elements: elements.length > 0 ? elements : toElements([{ text: ' ' }]) });
    }

    const rest = toParts(blocks.slice(lead ? 1 : 0), { indent: indent + 1, quoted });
    parts.push(...rest);
    if (rest.length > 0) list = undefined;
  });
  return parts;
}

function toElements(spans: Span[]): object[] {
  return spans
    .filter(({ text }) => text)
    .flatMap(linkUrls)
    .map(({ text, href, ...style }) => ({
      ...(href ? { type: 'link', url: href } : { type: 'text' }),
      text,
      ...(Object.keys(style).length > 0 && { style }),
    }));
}
