import { createRequire } from 'node:module';
import type { Token } from 'markdown-it';

/** How deep lists and quotes may be nested. */
const MAX_DEPTH = 8;
/** Short rows are filled up and references are spelled out, so a small source can stand for a huge document. */
const tokenLimit = (source: string) => 4 * source.length + 4096;
const linkCharLimit = (source: string) => 10 * source.length + 16_384;

let parser: ReturnType<typeof loadParser> | undefined;

/** The parser's tokens, with what it would drop put back. None for a document that is past a limit. */
export function tokenize(source: string): Token[] | undefined {
  const tokens = (parser ??= loadParser()).parse(source, {});
  let depth = 0;
  const tooDeep = tokens.some(
    ({ tag, nesting }) => (tag === 'li' || tag === 'blockquote') && (depth += nesting) > MAX_DEPTH,
  );
  if (tooDeep || tokens.length > tokenLimit(source)) return undefined;

  const used = new Set<unknown>();
  let linkChars = 0;
  const visit = ({ attrs, meta, children }: Token) => {
    for (const [, value] of attrs ?? []) linkChars += String(value).length;
    used.add(meta?.label);
    children?.forEach(visit);
  };
  for (const { children } of tokens) children?.forEach(visit);
  if (linkChars > linkCharLimit(source)) return undefined;
  // A definition that no link uses may be a footnote, or a list of sources.
  return tokens.filter(({ type, meta }) => type !== 'reference_definition' || !used.delete(meta?.label));
}

/** Loaded on first use, so that a bot which sends no Markdown does not pay for it. */
function loadParser() {
  const MarkdownIt = createRequire(import.meta.url)('markdown-it') as typeof import('markdown-it').default;
  // Raw HTML stays text. The parser drops what lies past its own depth, which ours keeps out of reach.
  const markdown = new MarkdownIt({ html: false, maxNesting: 4 * MAX_DEPTH }).disable('strip_references');
  markdown.block.ruler.before('table', 'stop_at_limit', (state, _, endLine) => {
    if (state.tokens.length <= tokenLimit(state.src)) return false;
    state.line = endLine;
    return true;
  });
  markdown.core.ruler.after('block', 'keep_dropped_text', ({ tokens, src }) =>
    keepDroppedText(tokens, src.split('\n')),
  );
  // Links are judged later, where a label can be kept.
  return Object.assign(markdown, { validateLink: () => true, normalizeLinkText: (text: string) => text });
}

/** Gives a definition its text, and a row's last cell those that the head has no column for. */
function keepDroppedText(tokens: Token[], lines: string[]): void {
  const unquoted = (line = '') => line.replace(/^[\s>]*/, '').trimEnd();
  let row = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.type === 'reference_definition') {
      const text = lines
        .slice(...(token.map ?? []))
        .map(unquoted)
        .join('\n');
      token.content = text.slice(text.indexOf('['));
    } else if (token.type === 'tr_open') row = index;
    else if (token.type === 'tr_close' && tokens[index - 1]?.tag === 'td') {
      const line = unquoted(lines[tokens[row]?.map?.[0] ?? 0]);
      const cells = line.replace(/^\||(?<!\\)\|$/g, '').split(/(?<!\\)\|/);
      // A cell is three tokens.
      const rest = cells.slice((index - row - 1) / 3 - 1);
      if (rest.length > 1) (tokens[index - 2] as Token).content = rest.join('|').replaceAll('\\|', '|').trim();
    }
  }
}
