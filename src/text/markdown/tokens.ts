import { createRequire } from 'node:module';
import type { Env, MarkdownIt, Token } from 'markdown-it';
import { PAUSE, type Pausing } from '../pauses.js';
import { asTyped } from './as-typed.js';
import { blockSteps, INLINE_STEPS, limits, MAX_DEPTH, withinLimits } from './limits.js';

/** References are spelled out, so a small source can stand for a huge document. */
const linkCharLimit = (source: string) => 2 * source.length + 32_768;

/** A text with none of these needs no inline parser. */
const MAY_BE_MARKUP = /[\n\\`*_~[<&]/;

let loaded: MarkdownIt | undefined;

/** Loaded on first use, so that a bot which sends no Markdown does not pay for it. */
export const parser = () => (loaded ??= loadParser());

export const normalize = (source: string) => source.replace(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD');

/** The tokens of a normalized text's blocks, with their insides unread. None for a document that is past a limit. */
export function blockTokens(source: string, env: Env = {}): Token[] | undefined {
  const tokens: Token[] = [];
  return withinLimits(blockSteps(source), () => (parser().block.parse(source, parser(), env, tokens), tokens));
}

/** The tokens inside a paragraph, a heading or a cell. None for one that is only text, or past a limit. */
function inlineTokens(text: string, env: Env): Token[] | undefined {
  if (!MAY_BE_MARKUP.test(text)) return undefined;
  const tokens: Token[] = [];
  return withinLimits(INLINE_STEPS, () => (parser().inline.parse(text, parser(), env, tokens), tokens));
}

/** The parser's tokens, with what it would drop put back. An inline token with no children stays as typed. */
export function* tokenize(given: string): Pausing<never, Token[] | undefined> {
  const [source, env] = [normalize(given), {}];
  yield PAUSE;
  const tokens = blockTokens(source, env);
  if (!tokens) return undefined;
  yield PAUSE;
  keepDroppedText(tokens, source.split('\n'));
  for (const token of tokens) {
    if (token.type !== 'inline') continue;
    token.children = inlineTokens(token.content, env) ?? null;
    yield PAUSE;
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
  const markdown = new Parser({ html: false, maxNesting: 3 * MAX_DEPTH })
    .use(cjkFriendly.default)
    .use(asTyped)
    .use(limits);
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
