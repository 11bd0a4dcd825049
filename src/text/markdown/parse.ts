import { createRequire } from 'node:module';
import type { Token } from 'markdown-it';
import type { Alignment, Block, ListItem, Mark, Span } from './tree.js';

/** How deep lists and quotes may be nested. */
export const MAX_DEPTH = 8;
const MARKS: Record<string, Mark | undefined> = { strong: 'bold', em: 'italic', s: 'strike' };
/** Any other scheme may act instead of lead somewhere: `tg://user` is a mention. */
const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const TASK = /^\[([ xX])\] +/;

let parser: { parse(source: string, env: object): Token[] } | undefined;

/** Loaded on first use, so that a bot which sends no Markdown does not pay for it. */
function loadParser() {
  const MarkdownIt = createRequire(import.meta.url)('markdown-it') as typeof import('markdown-it').default;
  // Raw HTML stays text. Links are judged below, where a label can be kept.
  return Object.assign(new MarkdownIt({ html: false, maxNesting: 4 * MAX_DEPTH }), { validateLink: () => true });
}

/** Reads CommonMark with tables, strike-through and task lists. What is nested too deeply is one plain paragraph. */
export function parseMarkdown(source: string): Block[] {
  const tokens = tokenize(source);
  return tokens ? readBlocks(tokens.values()) : [{ type: 'paragraph', spans: [{ text: source }] }];
}

/** The parser's tokens. None for a document that is past a limit. */
export function tokenize(source: string): Token[] | undefined {
  const tokens = (parser ??= loadParser()).parse(source, {});
  let depth = 0;
  const tooDeep = tokens.some(
    ({ tag, nesting }) => (tag === 'li' || tag === 'blockquote') && (depth += nesting) > MAX_DEPTH,
  );
  return tooDeep ? undefined : tokens;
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
    if (type === 'hr') return { type: 'rule' };
    if (tag === 'code') {
      return {
        type: 'code',
        language: /^[\w+#.-]{1,32}(?!\S)/.exec(info.trim())?.[0] ?? '',
        text: content.replace(/\n$/, ''),
      };
    }
    const items = Array.from(children(tokens), () => toItem(readBlocks(tokens)));
    return tag === 'ol' ? { type: 'list', start: Number(token.attrGet('start') ?? 1), items } : { type: 'list', items };
  });
}

function toItem(blocks: Block[]): ListItem {
  const span = blocks[0]?.type === 'paragraph' ? blocks[0].spans[0] : undefined;
  const task = span && !span.code ? TASK.exec(span.text) : undefined;
  if (!span || !task) return { blocks };
  span.text = span.text.slice(task[0].length);
  return { checked: task[1] !== ' ', blocks };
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
  let link: { href: string; from: number } | undefined;

  function add(text: string, more: Partial<Span> = {}): void {
    const span: Span = { text, ...(link && SAFE_LINK.test(link.href) && { href: link.href }), ...more };
    for (const mark of Object.values(MARKS) as Mark[]) if (open[mark] > 0) span[mark] = true;
    if (text) spans.push(span);
  }
  /** A link that cannot be one, or has no label, keeps its URL as text. */
  function endLink({ href, from }: { href: string; from: number }): void {
    const label = spans
      .slice(from)
      .map(({ text }) => text)
      .join('');
    if (SAFE_LINK.test(href)) add(label ? '' : href);
    else if (label !== href) add(label && href ? ` (${href})` : href);
  }

  for (const token of tokens) {
    const { type, tag, nesting, content } = token;
    const mark = MARKS[tag];
    if (mark) open[mark] += nesting;
    else if (type === 'code_inline') add(content, { code: true });
    else if (type.endsWith('break')) add('\n');
    else if (type === 'link_open') link = { href: String(token.attrGet('href')), from: spans.length };
    else if (type === 'link_close') {
      if (link) endLink(link);
      link = undefined;
    } else if (type === 'image') {
      // A link, so that no client fetches it unasked.
      const outer = link;
      link = { href: String(token.attrGet('src')), from: spans.length };
      add(content);
      endLink(link);
      link = outer;
    } else add(content);
  }
  return spans;
}
