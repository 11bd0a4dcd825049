import type { Block, Span } from './tree.js';

const URL_IN_TEXT = /https?:\/\/[\p{L}\p{N}][\p{L}\p{M}\p{N}_.~:/?#@!$&'()*+,;=%-]*/giu;

/** Makes a link of each bare URL, so that no escape lands in one, and none depends on the platform finding it. */
export function autolink(blocks: Block[]): Block[] {
  return blocks.map((block): Block => {
    if ('spans' in block) return { ...block, spans: block.spans.flatMap(linkUrls) };
    if (block.type === 'quote') return { ...block, blocks: autolink(block.blocks) };
    if (block.type === 'table') {
      return { ...block, rows: block.rows.map((row) => row.map((cell) => cell.flatMap(linkUrls))) };
    }
    if (block.type !== 'list') return block;
    return { ...block, items: block.items.map((item) => ({ ...item, blocks: autolink(item.blocks) })) };
  });
}

export function linkUrls(span: Span): Span[] {
  if (span.code || span.href) return [span];
  const spans: Span[] = [];
  let done = 0;
  for (const { 0: found, index } of span.text.matchAll(URL_IN_TEXT)) {
    const url = withoutPunctuation(found);
    spans.push({ ...span, text: span.text.slice(done, index) }, { ...span, text: url, href: url });
    done = index + url.length;
  }
  return [...spans, { ...span, text: span.text.slice(done) }].filter(({ text }) => text);
}

/** What ends a sentence, or closes a bracket that opened before the URL, is no part of it. */
function withoutPunctuation(url: string): string {
  let unopened = url.split(')').length - url.split('(').length;
  let end = url.length;
  while (".,:;!?'*".includes(url.charAt(end - 1)) || (url[end - 1] === ')' && unopened-- > 0)) end--;
  return url.slice(0, end);
}
