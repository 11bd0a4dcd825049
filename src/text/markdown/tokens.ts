import { createRequire } from 'node:module';
import type { Env, MarkdownIt, Token } from 'markdown-it';
import { asTyped } from './as-typed.js';

/** How deep lists and quotes may be nested. */
const MAX_DEPTH = 8;
/** Short rows are filled up and references are spelled out, so a small source can stand for a huge document. */
const tokenLimit = (source: string) => 4 * source.length + 4096;
const linkCharLimit = (source: string) => 10 * source.length + 16_384;

/** A text with none of these needs no inline parser. */
const MAY_BE_MARKUP = /[\n\\`*_~[<&]/;

let loaded: MarkdownIt | undefined;

/** Loaded on first use, so that a bot which sends no Markdown does not pay for it. */
export const parser = () => (loaded ??= loadParser());

export const normalize = (source: string) => source.replace(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD');

/** The tokens of a normalized text's blocks, with their insides unread. None for a document that is past a limit. */
export function blockTokens(source: string, env: Env = {}): Token[] | undefined {
  const tokens: Token[] = [];
  parser().block.parse(source, parser(), env, tokens);
  let depth = 0;
  const tooDeep = tokens.some(
    ({ tag, nesting }) => (tag === 'li' || tag === 'blockquote') && (depth += nesting) > MAX_DEPTH,
  );
  return tooDeep || tokens.length > tokenLimit(source) ? undefined : tokens;
}

/** The parser's tokens, with what it would drop put back. An inline token that is only text has no children. */
export function tokenize(given: string): Token[] | undefined {
  const [source, env] = [normalize(given), {}];
  const tokens = blockTokens(source, env);
  if (!tokens) return undefined;
  keepDroppedText(tokens, source.split('\n'));
  for (const token of tokens) {
    if (token.type !== 'inline') continue;
    token.children = MAY_BE_MARKUP.test(token.content) ? [] : null;
    if (token.children) parser().inline.parse(token.content, parser(), env, token.children);
  }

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

function loadParser(): MarkdownIt {
  const require = createRequire(import.meta.url);
  const Parser = require('markdown-it') as typeof import('markdown-it').default;
  const cjkFriendly = require('markdown-it-cjk-friendly') as { default(markdown: MarkdownIt): void };
  // Raw HTML stays text. The parser drops what lies past its own depth, which ours keeps out of reach.
  const markdown = new Parser({ html: false, maxNesting: 4 * MAX_DEPTH }).use(cjkFriendly.default).use(asTyped);
  markdown.block.ruler.before('table', 'stop_at_limit', (state, _, endLine) => {
    if (state.tokens.length <= tokenLimit(state.src)) return false;
    state.line = endLine;
    return true;
  });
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
