import type { Token } from 'markdown-it';
import { PAUSE, type Pausing } from '../pauses.js';
import { NOTHING } from './doubts.js';
import { normalize, tokenize } from './tokens.js';
import type { Alignment, Block, ListItem, Mark, Span } from './tree.js';
import { groupNeighbours } from './write.js';

type Box = Pick<ListItem, 'checked'>;

const MARKS: Record<string, Mark | undefined> = { strong: 'bold', em: 'italic', s: 'strike' };
const STYLE_KEYS = ['bold', 'italic', 'strike', 'code', 'href'] as const;
/** Any other scheme may act instead of lead somewhere: `tg://user` is a mention. */
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const TASK = /^\[([ xX])\](?:\s+|$)/;

/** Reads Markdown as models write it, with tables, strike-through and task lists. What is past a limit is one plain paragraph. */
export function parseMarkdown(source: string): Block[] {
  const work = parseWithPauses(source);
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export function* parseWithPauses(source: string): Pausing<never, Block[]> {
  const tokens = yield* tokenize(source);
  yield PAUSE;
  if (!tokens) return [{ type: 'paragraph', spans: [{ text: normalize(source) }] }];
  takeBoxes(tokens);
  return readBlocks(tokens.values());
}

/** Each reader takes its tokens up to, and with, the one that closes it. */
function* children(tokens: Iterator<Token>): Generator<Token> {
  for (let next = tokens.next(); !next.done && next.value.nesting !== -1; next = tokens.next()) yield next.value;
}

function readBlocks(tokens: Iterator<Token>): Block[] {
  return Array.from(children(tokens), (token): Block | Block[] => {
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
    return readLists(tokens, tag === 'ol');
  }).flat();
}

/** A numbered list keeps its writer's numbers, so it is several where they jump. Only all ones count up. */
function readLists(tokens: Iterator<Token>, isNumbered: boolean): Block[] {
  const numbers: number[] = [];
  const items = Array.from(children(tokens), ({ info, meta }) => {
    numbers.push(Number(info));
    return { blocks: readBlocks(tokens), ...(meta as Box) };
  });
  if (!isNumbered) return [{ type: 'list', items }];
  if (numbers.every((number) => number === 1)) return [{ type: 'list', start: 1, items }];
  // Numbers that count up by one keep their distance from their index.
  return groupNeighbours([...numbers.entries()], ([index, number]) => number - index).map((group) => ({
    type: 'list',
    start: group[0]?.[1],
    items: group.map(([index]) => items[index] as ListItem),
  }));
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
      if (cell.tag === 'th') align.push(cell.attrs?.[0]?.[1].toString().split(':')[1] as Alignment);
      return readInline(tokens, true);
    });
  return {
    type: 'table',
    align,
    rows: Array.from(children(tokens), () => Array.from(children(tokens), readRow)).flat(),
  };
}

function readInline(tokens: Iterator<Token>, inCell = false): Span[] {
  const [inline] = [...children(tokens)] as [Token];
  if (inline.children) return toSpans(inline.children, inCell);
  return inline.content ? [{ text: inline.content }] : [];
}

function toSpans(tokens: Token[], inCell: boolean): Span[] {
  const spans: Span[] = [];
  const open = { bold: 0, italic: 0, strike: 0 };
  const links: { href: string; title: string; from: number }[] = [];

  function add(text: string, code = false, href = links.findLast((link) => SAFE_LINK.test(link.href))?.href): void {
    const span: Span = { text };
    if (href) span.href = href;
    if (code) span.code = true;
    if (open.bold > 0) span.bold = true;
    if (open.italic > 0) span.italic = true;
    if (open.strike > 0) span.strike = true;
    // An escape is a token of its own, but must not part an address. A link's label starts a span, to be found again.
    const last = spans.length === links.at(-1)?.from ? undefined : spans.at(-1);
    if (last && STYLE_KEYS.every((key) => last[key] === span[key])) last.text += text;
    else if (text) spans.push(span);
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
      add(href, false, href);
    }
    if (title && title !== label) add(` (${title})`);
  }
  function read(token: Token): void {
    const { type, tag, nesting, content } = token;
    const mark = MARKS[tag];
    if (mark) open[mark] += nesting;
    else if (type === 'code_inline') add(content, true);
    else if (type.endsWith('break') || (type === 'br_tag' && inCell)) add('\n');
    else if (type === 'link_open') startLink(token, 'href');
    else if (type === 'link_close') endLink();
    else if (type === 'image') {
      // A link, so that no client fetches it unasked.
      startLink(token, 'src');
      token.children?.forEach(read);
      endLink();
    } else if (token.markup !== NOTHING) add(content);
  }

  tokens.forEach(read);
  return spans;
}
