import { widthOf } from '../width.js';
import type { Block, ListItem, Mark, Span } from './tree.js';

type Of<Type extends Block['type']> = Extract<Block, { type: Type }>;
/** A span, or a whole link. */
type Inline = Span & { label?: Span[] };

/** How one platform spells each part of a document. Escapes are its business: it gets texts as they are to be read. */
export interface Dialect {
  text(text: string): string;
  code(text: string): string;
  /** `inner` is written already, and neither starts nor ends with a space. */
  mark(mark: Mark, inner: string): string;
  /** `label` is written already; `text` is what it reads. */
  link(label: string, href: string, text: string): string;
  codeBlock(text: string, language: string): string;
  /** Default: a bold paragraph. */
  heading?(inner: string, level: number): string;
  /** Default: `> ` before each line. */
  quote?(inner: string): string;
  /** Default: aligned columns in a code block. */
  table?(table: Of<'table'>): string;
  /** What starts an item, with its space. Default: a number or `•`, and a box for a task. */
  bullet?(number: number | undefined, checked: boolean | undefined, listsBefore: number): string;
  rule?: string;
  /** The last look at a paragraph, heading or cell, for what depends on neighbours. */
  finish?(written: string): string;
  /** Whether a code block in a list or a quote is indented with it. Only a reader of CommonMark takes that off again. */
  indentsCode?: boolean;
}

/** Stands before each line of code while a document is written. The parser lets no NUL through. */
const CODE_LINE = '\0';
const RULE = '———';
const ORDER: Mark[] = ['bold', 'italic', 'strike'];
/** A wider cell sticks out, so that one long cell does not lengthen every row. */
const MAX_COLUMN_WIDTH = 40;

export function writeBlocks(blocks: Block[], dialect: Dialect): string {
  return joinBlocks(blocks, dialect).replaceAll(CODE_LINE, '');
}

export function writeSpans(spans: Span[], dialect: Dialect): string {
  const inlines: Inline[] = [];
  for (const group of groupNeighbours(spans, ({ href }) => href)) {
    if (group[0]?.href && textOf(group).trim()) inlines.push(toLink(group, group[0].href));
    else for (const span of group) inlines.push(span);
  }
  const written = writeMarked(inlines, dialect, ORDER);
  return dialect.finish?.(written) ?? written;
}

/** A link is written once, whatever styles its label has. Those that cover all of it go around it. */
function toLink(group: Span[], href: string): Inline {
  const link: Inline = { text: textOf(group), href, label: group };
  for (const mark of ORDER) if (group.every((span) => span[mark])) link[mark] = true;
  return link;
}

function writeMarked(spans: Inline[], dialect: Dialect, marks: Mark[]): string {
  const [mark, ...inner] = marks.filter((mark) => spans.some((span) => span[mark]));
  if (!mark) return writeUnmarked(spans, dialect);
  return groupNeighbours(spans, (span) => span[mark])
    .map((group) => {
      const written = writeMarked(group, dialect, inner);
      const core = written.trim();
      if (!group[0]?.[mark] || !core) return written;
      // No platform takes a marker next to a space.
      const start = written.length - written.trimStart().length;
      return written.slice(0, start) + dialect.mark(mark, core) + written.slice(start + core.length);
    })
    .join('');
}

/** Texts are joined first, so that an escape sees `@name` though an entity had parted it. */
function writeUnmarked(spans: Inline[], dialect: Dialect): string {
  return groupNeighbours(spans, ({ label, code }) => label ?? code)
    .map((group) => {
      const first = group[0] as Inline;
      if (!first.label) return first.code ? dialect.code(textOf(group)) : dialect.text(textOf(group));
      const inside = ORDER.filter((mark) => !first[mark]);
      return dialect.link(writeMarked(first.label, dialect, inside), first.href ?? '', first.text);
    })
    .join('');
}

/** Text with no markup, in which a link keeps its URL. */
export const PLAIN: Dialect = {
  text: (text) => text,
  code: (text) => text,
  mark: (_, inner) => inner,
  link: (label, href, text) => (isOwnLabel(text, href) ? label : `${label} (${href})`),
  codeBlock: (text) => text,
};

export function isOwnLabel(text: string, href: string): boolean {
  // The parser has percent-encoded the target.
  const encoded = text.replace(/[^\p{ASCII}\p{Cs}\s]+/gu, encodeURI);
  return href === text || href === encoded || href === `mailto:${encoded}`;
}

/** A table as lines for a monospace font. */
function alignTable({ align, rows }: Of<'table'>): string {
  const cells = rows.map((row) =>
    row.map((spans) => {
      const text = writeSpans(spans, PLAIN).replaceAll('\n', ' ');
      return { text, width: widthOf(text, MAX_COLUMN_WIDTH) };
    }),
  );
  const widths = align.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.width ?? 0), 1));
  const [head, ...body] = cells.map((row) =>
    row
      .map(({ text, width }, column) => {
        const padding = ' '.repeat((widths[column] ?? 0) - width);
        return align[column] === 'right' ? padding + text : text + padding;
      })
      .join(' | ')
      .trimEnd(),
  );
  return [head, widths.map((width) => '-'.repeat(width)).join('-|-'), ...body].join('\n');
}

function joinBlocks(blocks: Block[], dialect: Dialect): string {
  return writeEach(blocks, dialect)
    .map(({ gap, text }) => gap + text)
    .join('');
}

/** The blocks that show anything, each with the gap before it. A list is told how many of its kind it follows. */
function writeEach(blocks: Block[], dialect: Dialect): { block: Block; gap: string; text: string }[] {
  const written: ReturnType<typeof writeEach> = [];
  let listsBeforeLast = 0;
  for (const block of blocks) {
    const last = written.at(-1)?.block;
    const follows = last?.type === 'list' && block.type === 'list' && typeof last.start === typeof block.start;
    const listsBefore = follows ? listsBeforeLast + 1 : 0;
    const text = writeBlock(block, dialect, listsBefore);
    if (!text) continue;
    // Numbers that jump are one list to their writer.
    written.push({ block, gap: !last ? '' : follows && block.start !== undefined ? '\n' : '\n\n', text });
    listsBeforeLast = listsBefore;
  }
  return written;
}

function writeBlock(block: Block, dialect: Dialect, listsBefore: number): string {
  const code = (text: string, language = '') => {
    const written = dialect.codeBlock(text, language);
    return dialect.indentsCode ? written : CODE_LINE + written.replaceAll('\n', `\n${CODE_LINE}`);
  };
  switch (block.type) {
    case 'paragraph':
      return writeSpans(block.spans, dialect);
    case 'heading':
      if (dialect.heading) return dialect.heading(writeSpans(block.spans, dialect), block.level);
      return writeSpans(block.spans.map(inBold), dialect);
    case 'code':
      return code(block.text, block.language);
    case 'quote': {
      const inner = joinBlocks(block.blocks, dialect);
      return dialect.quote?.(inner) ?? prefixLines(inner, '> ');
    }
    case 'list':
      return block.items
        .map((item, index) =>
          writeItem(item, block.start === undefined ? undefined : block.start + index, dialect, listsBefore),
        )
        .join('\n');
    case 'table':
      return dialect.table?.(block) ?? code(alignTable(block));
    case 'rule':
      return dialect.rule ?? RULE;
  }
}

function writeItem({ checked, blocks }: ListItem, number: number | undefined, dialect: Dialect, listsBefore: number) {
  const bullet = dialect.bullet?.(number, checked, listsBefore) ?? plainBullet(number, checked);
  const indent = ' '.repeat(number === undefined ? 2 : `${number}. `.length);
  const written = writeEach(blocks, dialect);
  const inner = written
    .map(({ block, gap, text }, index) => {
      // A list right under its item's text needs no blank line, unless its first line would then read as text.
      const tight = block.type === 'list' && (block.start ?? 1) === 1 && /^\S+ \S/.test(text);
      return (tight && written[index - 1]?.block.type === 'paragraph' ? '\n' : gap) + text;
    })
    .join('');
  if (!inner) return bullet.trimEnd();
  const indented = prefixLines(inner, indent);
  // Only text can follow a box, and three bullets on a line would be a rule.
  const { type } = written[0]?.block ?? {};
  if (checked !== undefined && type !== 'paragraph') return `${bullet.trimEnd()}\n\n${indented}`;
  if (inner.startsWith(CODE_LINE) || type === 'list') return `${bullet.trimEnd()}\n${indented}`;
  return bullet + indented.slice(indent.length);
}

/** For a platform that has no headings, rules or tables: what it shows in their place. */
export function asBasic(block: Block): Of<'paragraph' | 'code' | 'quote' | 'list'> {
  if (block.type === 'heading') return { type: 'paragraph', spans: block.spans.map(inBold) };
  if (block.type === 'rule') return { type: 'paragraph', spans: [{ text: RULE }] };
  return block.type === 'table' ? { type: 'code', language: '', text: alignTable(block) } : block;
}

const inBold = (span: Span): Span => ({ bold: true, ...span });

export function boxFor(checked: boolean | undefined): string {
  return checked === undefined ? '' : checked ? '☑ ' : '☐ ';
}

export function plainBullet(number: number | undefined, checked: boolean | undefined): string {
  return number === undefined ? boxFor(checked) || '• ' : `${number}. ${boxFor(checked)}`;
}

/** Puts a prefix before each line, but for those of code that has to stay as it is. */
export function prefixLines(text: string, prefix: string): string {
  return text
    .split('\n')
    .map((line) => (line.startsWith(CODE_LINE) ? line : line ? prefix + line : prefix.trimEnd()))
    .join('\n');
}

export function textOf(spans: Span[]): string {
  return spans.map(({ text }) => text).join('');
}

/** Groups neighbours that have the same key. */
export function groupNeighbours<Item>(spans: Item[], keyOf: (span: Item) => unknown): Item[][] {
  const groups: Item[][] = [];
  for (const span of spans) {
    const group = groups.at(-1);
    if (group && keyOf(group[0] as Item) === keyOf(span)) group.push(span);
    else groups.push([span]);
  }
  return groups;
}
