import type { Range } from '../cuts.js';
import type { Block, Span } from './tree.js';

/** Chinese, Japanese and Korean go on after an address with no space. */
const NEXT_WORD = String.raw`(?<=[a-z]{2})[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]`;
const HOST = String.raw`[\p{L}\p{N}](?:(?!${NEXT_WORD})[\p{L}\p{M}\p{N}_.:@%-]){0,300}`;
/** Two stars end an address, since they mostly close a bold one. So does what our writer puts around a marker. */
const IN_PATH = String.raw`(?!${NEXT_WORD})[\p{L}\p{M}\p{N}_.~:/?#@!$'+,;=%-]|&(?!shy;)|\\[*_~]|\*(?!\*)|(?<=/)\*\*/|\[\w*\](?=[=[])`;
const URL_IN_TEXT = new RegExp(
  String.raw`https?://${HOST}(?:[/?#](?:${IN_PATH}|\((?:${IN_PATH}){0,300}\)){0,8192})?`,
  'giu',
);
/** Words that follow an address with no space, as Chinese ones do. */
const RUNS_ON = /^[.,:;!?)]*[^\s\p{ASCII}]/u;

/** The bare URLs in a text. What ends a sentence, or closes a bracket that opened before one, is no part of it. */
export function urlsIn(text: string): Range[] {
  if (!text.includes('://')) return [];
  return Array.from(text.matchAll(URL_IN_TEXT), ({ 0: found, index: start }) => {
    let end = start + found.length;
    while (".,:;!?'*".includes(text.charAt(end - 1))) end--;
    return { start, end };
  });
}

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

/** For a platform that finds an address by itself, but reads on to the next space. `end` marks where such a one stops. */
export function endUrls(text: string, write: (text: string) => string, end: (url: string) => string): string {
  return linkUrls({ text })
    .map(({ text, href }, index, spans) =>
      href && RUNS_ON.test(spans[index + 1]?.text ?? '') ? end(href) : write(text),
    )
    .join('');
}

export function linkUrls(span: Span): Span[] {
  const urls = span.code || span.href ? [] : urlsIn(span.text);
  if (urls.length === 0) return [span];
  const spans: Span[] = [];
  let done = 0;
  for (const { start, end } of urls) {
    const url = span.text.slice(start, end);
    spans.push({ ...span, text: span.text.slice(done, start) }, { ...span, text: url, href: url });
    done = end;
  }
  return [...spans, { ...span, text: span.text.slice(done) }].filter(({ text }) => text);
}
