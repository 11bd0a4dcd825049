import type { Block, ListItem, Mark, Span } from './tree.js';

type Of<Type extends Block['type']> = Extract<Block, { type: Type }>;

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
  bullet?(number: number | undefined, checked: boolean | undefined): string;
  rule?: string;
  /** Whether a code block in a list or a quote is indented with it. Only a reader of CommonMark takes that off again. */
  indentsCode?: boolean;
}

/** Stands before each line of code while a document is written. The parser lets no NUL through. */
const CODE_LINE = '\0';
const ORDER: Mark[] = ['bold', 'italic', 'strike'];
const graphemes = new Intl.Segmenter('en', { granularity: 'grapheme' });
const WIDE = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{Emoji_Presentation}\uFE0F\u3000-\u303F\uFF01-\uFF60]/u;

export function writeBlocks(blocks: Block[], dialect: Dialect): string {
  return joinBlocks(blocks, dialect).replaceAll(CODE_LINE, '');
}

export function writeSpans(spans: Span[], dialect: Dialect, marks = ORDER): string {
  const [mark, ...inner] = marks;
  if (!mark)
    return runs(spans, ({ href }) => href)
      .map((run) => writeRun(run, dialect))
      .join('');
  return runs(spans, (span) => span[mark])
    .map((run) => {
      const written = writeSpans(run, dialect, inner);
      const core = written.trim();
      // No platform takes a marker next to a space.
      return run[0]?.[mark] && core ? written.replace(core, () => dialect.mark(mark, core)) : written;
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
  return href === text || href === `mailto:${text}`;
}

/** A table as lines for a monospace font. */
export function alignTable({ align, rows }: Of<'table'>): string {
  const cells = rows.map((row) => row.map((spans) => writeSpans(spans, PLAIN)));
  const widths = align.map((_, column) => cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 1));
  const [head, ...body] = cells.map((row) =>
    row
      .map((cell, column) => {
        const padding = ' '.repeat((widths[column] ?? 0) - widthOf(cell));
        return align[column] === 'right' ? padding + cell : cell + padding;
      })
      .join(' | ')
      .trimEnd(),
  );
  return [head, widths.map((width) => '-'.repeat(width)).join('-|-'), ...body].join('\n');
}

function joinBlocks(blocks: Block[], dialect: Dialect): string {
  return blocks
    .map((block) => writeBlock(block, dialect))
    .filter(Boolean)
    .join('\n\n');
}

function writeBlock(block: Block, dialect: Dialect): string {
  const code = (text: string, language = '') => {
    const written = dialect.codeBlock(text, language);
    return dialect.indentsCode ? written : CODE_LINE + written.replaceAll('\n', `\n${CODE_LINE}`);
  };
  switch (block.type) {
    case 'paragraph':
      return writeSpans(block.spans, dialect);
    case 'heading':
      if (dialect.heading) return dialect.heading(writeSpans(block.spans, dialect), block.level);
      return writeSpans(
        block.spans.map((span) => ({ ...span, bold: true })),
        dialect,
      );
    case 'code':
      return code(block.text, block.language);
    case 'quote': {
      const inner = joinBlocks(block.blocks, dialect);
      return dialect.quote?.(inner) ?? prefixLines(inner, '> ');
    }
    case 'list':
      return block.items
        .map((item, index) => writeItem(item, block.start === undefined ? undefined : block.start + index, dialect))
        .join('\n');
    case 'table':
      return dialect.table?.(block) ?? code(alignTable(block));
    case 'rule':
      return dialect.rule ?? '———';
  }
}

function writeItem({ checked, blocks }: ListItem, number: number | undefined, dialect: Dialect): string {
  const box = checked === undefined ? '' : checked ? '☑ ' : '☐ ';
  const bullet = dialect.bullet?.(number, checked) ?? (number === undefined ? box || '• ' : `${number}. ${box}`);
  const indent = ' '.repeat(number === undefined ? 2 : `${number}. `.length);
  // A list right under its item's text needs no blank line, unless its first number would then read as text.
  const inner = blocks.reduce((written, block) => {
    const tight = block.type === 'list' && (block.start ?? 1) === 1;
    return written + (written && (tight ? '\n' : '\n\n')) + writeBlock(block, dialect);
  }, '');
  return inner.startsWith(CODE_LINE)
    ? `${bullet}\n${prefixLines(inner, indent)}`
    : bullet + prefixLines(inner, indent).slice(indent.length);
}

/** Puts a prefix before each line, but for those of code that has to stay as it is. */
export function prefixLines(text: string, prefix: string): string {
  return text
    .split('\n')
    .map((line) => (line.startsWith(CODE_LINE) ? line : prefix + line))
    .join('\n');
}

function writeRun(spans: Span[], dialect: Dialect): string {
  // Joined first, so that an escape sees `@name` though an entity had parted it.
  const written = runs(spans, ({ code }) => code)
    .map((run) => dialect[run[0]?.code ? 'code' : 'text'](textOf(run)))
    .join('');
  const href = spans[0]?.href;
  return href ? dialect.link(written, href, textOf(spans)) : written;
}

export function textOf(spans: Span[]): string {
  return spans.map(({ text }) => text).join('');
}

/** Groups neighbours that agree. */
export function runs(spans: Span[], keyOf: (span: Span) => unknown): Span[][] {
  const groups: Span[][] = [];
  for (const span of spans) {
    const group = groups.at(-1);
    if (group && keyOf(group[0] as Span) === keyOf(span)) group.push(span);
    else groups.push([span]);
  }
  return groups;
}

function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  let width = 0;
  for (const { segment } of graphemes.segment(text)) width += WIDE.test(segment) ? 2 : 1;
  return width;
}
