import type { Token } from 'markdown-it';
import { tokenize } from './tokens.js';
import type { Alignment, Block, ListItem, Mark, Span } from './tree.js';

type Box = Pick<ListItem, 'checked'>;

const MARKS: Record<string, Mark | undefined> = { strong: 'bold', em: 'italic', s: 'strike' };
/** Any other scheme may act instead of lead somewhere: `tg://user` is a mention. */
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const TASK = /^\[([ xX])\](?:\s+|$)/;

/** Reads CommonMark with tables, strike-through and task lists. What is past a limit is one plain paragraph. */
export function parseMarkdown(source: string): Block[] {
  const tokens = tokenize(source);
  if (!tokens)
    return [{ type: 'paragraph', spans: [{ text: source.replace(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD') }] }];
  takeBoxes(tokens);
  return readBlocks(tokens.values());
}

/** Each reader takes its tokens up to, and with, the one that closes it. */
function* children(tokens: Iterator<Token>): Generator<Token> {
  for (let next = tokens.next(); !next.done && next.value.nesting !== -1; next = tokens.next()) yield next.value;
}

function readBlocks(tokens: Iterator<Token>): Block[] {
  return Array.from(children(tokens), (token): Block => {
    const { type, tag, info, content } = token;
    if (type === 'paragraph_open') return { type: 'paragraph', spans: readInline(tokens) };
    if (type === 'heading_open') return { type: 'heading', level: Number(tag[1]), spans: readInline(tokens) };
    if (type === 'blockquote_open') return { type: 'quote', blocks: readBlocks(tokens) };
    if (type === 'table_open') return readTable(tokens);
    if (type === 'reference_definition') return { type: 'paragraph', spans: [{ text: content }] };
    if (type === 'hr') return { type: 'rule' };
    if (tag === 'code') {
      return {
        type: 'code',
        language: /^[\w+#.-]{1,32}(?!\S)/.exec(info.trim())?.[0] ?? '',
        text: content.replace(/\n$/, ''),
      };
    }
    const items = Array.from(children(tokens), (item) => ({ ...(item.meta as Box), blocks: readBlocks(tokens) }));
    return tag === 'ol' ? { type: 'list', start: Number(token.attrGet('start') ?? 1), items } : { type: 'list', items };
  });
}

/** Moves each task's box from its text to its item. The source is asked too, since an escaped box is text. */
function takeBoxes(tokens: Token[]): void {
  for (const [index, item] of tokens.entries()) {
    if (item.type !== 'list_item_open' || tokens[index + 1]?.type !== 'paragraph_open') continue;
    const { content, children } = tokens[index + 2] as Token;
    const [box, first] = [TASK.exec(content), children?.[0]];
    if (!box || !first || !TASK.test(first.content)) continue;
    first.content = first.content.slice(box[0].length);
    if (box[0].includes('\n')) children?.splice(1, 1);
    item.meta = { checked: box[1] !== ' ' };
  }
}

function readTable(tokens: Iterator<Token>): Block {
  const align: Alignment[] = [];
  const readRow = () =>
    Array.from(children(tokens), (cell) => {
      if (cell.tag === 'th') align.push(cell.attrGet('style')?.toString().split(':')[1] as Alignment);
      return readInline(tokens);
    });
  return {
    type: 'table',
    align,
    rows: Array.from(children(tokens), () => Array.from(children(tokens), readRow)).flat(),
  };
}

function readInline(tokens: Iterator<Token>): Span[] {
  return [...children(tokens)].flatMap((inline) => toSpans(inline.children ?? []));
}

function toSpans(tokens: Token[]): Span[] {
  const spans: Span[] = [];
  const open = { bold: 0, italic: 0, strike: 0 };
  const links: { href: string; title: string; from: number }[] = [];

  function add(text: string, more: Partial<Span> = {}): void {
    const href = links.findLast((link) => SAFE_LINK.test(link.href))?.href;
    const span: Span = { text, ...(href && { href }), ...more };
    for (const mark of Object.values(MARKS) as Mark[]) if (open[mark] > 0) span[mark] = true;
    if (text) spans.push(span);
  }
  function startLink(token: Token, target: 'href' | 'src'): void {
    links.push({
      href: String(token.attrGet(target)),
      title: String(token.attrGet('title') ?? ''),
      from: spans.length,
    });
  }
  /** A link that cannot be one, or has no label of its own, keeps its URL as text. Its title follows it. */
  function endLink(): void {
    const { href, title, from } = links.pop() ?? { href: '', title: '' };
    const inside = spans.slice(from);
    const label = inside.map(({ text }) => text).join('');
    if (!SAFE_LINK.test(href)) {
      if (label !== href) add(label && href ? ` (${href})` : href);
    } else if (!inside.some((span) => span.href === href && span.text.trim())) {
      if (label.trim()) add(' ');
      else spans.length -= inside.length;
      add(href, { href });
    }
    if (title && title !== label) add(` (${title})`);
  }
  function read(token: Token): void {
    const { type, tag, nesting, content } = token;
    const mark = MARKS[tag];
    if (mark) open[mark] += nesting;
    else if (type === 'code_inline') add(content, { code: true });
    else if (type.endsWith('break')) add('\n');
    else if (type === 'link_open') startLink(token, 'href');
    else if (type === 'link_close') endLink();
    else if (type === 'image') {
      // A link, so that no client fetches it unasked.
      startLink(token, 'src');
      token.children?.forEach(read);
      endLink();
    } else add(content);
  }

  tokens.forEach(read);
  return spans;
}
