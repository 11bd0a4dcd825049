import type { Token } from 'markdown-it';
import { tokenize } from './tokens.js';

/** A line that says nothing yet: a bullet, a box, or half of a fence, a rule or a table's rule. */
const ONLY_MARKERS = /^(?:[\s>#*+=_~`|:-]|\d{1,9}[.)])*(?:\[[ xX]?\]?[\s*_~`]*)?$/;
const TABLE_HEAD = /^[\s>]*\|/;
const HALF_ENTITY = /&#?\w{0,32}$/;
const INLINE = /\\.?|`+|\*+|_+|~+|!?\[|\]\(?|<(?:https?|mailto):[^\s<>]*>?/gs;
const SPACE = /^\s?$/;
const PUNCTUATION = /[\p{P}\p{S}]/u;

/** What closes something that is open, and where that starts. */
type Open = { closer: string; at: number };

/** Markdown that is still being written, with what is open at its end closed, and without what says nothing yet. */
export function closeMarkup(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  const lastLine = lines.at(-1) ?? '';
  let leaf = lastLeaf(text);
  if (!leaf || (leaf.type === 'code_block' && leaf.to >= lines.length - 1)) return text;
  if (leaf.type === 'fence' && leaf.to >= lines.length - 1) {
    const isOpening = leaf.from === lines.length - 1;
    const marker = lastLine.replace(/^[\s>]*/, '');
    const isHalfClosing = marker !== '' && marker !== leaf.markup && leaf.markup.startsWith(marker);
    if (isOpening) return closeMarkup(lines.slice(0, -1).join('\n') + '\n\n');
    return isHalfClosing ? lines.slice(0, -1).join('\n') : text;
  }

  if (ONLY_MARKERS.test(lastLine)) {
    lines.pop();
    leaf = lastLeaf(lines.join('\n'));
  }
  if (!leaf || leaf.to < lines.length || !['paragraph_open', 'heading_open', 'tr_open'].includes(leaf.type)) {
    return lines.join('\n');
  }
  const open = lines.splice(leaf.from);
  if (leaf.type === 'paragraph_open' && TABLE_HEAD.test(open.at(-1) ?? '')) open.pop();
  const tail = open.join('\n');
  // A row's cells are read one by one, so only the last can be open.
  const cell = leaf.type === 'tr_open' ? tail.search(/(?<!\\)\|(?:\\\||[^|])*$/) + 1 : 0;
  const closed = tail.slice(0, cell) + closeInline(tail.slice(cell));
  return [...lines, closed].join('\n');
}

/** The last block that holds no other, with its lines. */
function lastLeaf(text: string) {
  const token = tokenize(text)?.findLast(({ map, type }: Token) => map && type !== 'inline');
  const [from = 0, to = 0] = token?.map ?? [];
  return token && { type: token.type, markup: token.markup, from, to };
}

function closeInline(source: string): string {
  const text = source.trimEnd();
  const lastLineStart = text.lastIndexOf('\n') + 1;
  const open: Open[] = [];
  const pattern = new RegExp(INLINE);
  let end = text.length;

  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { 0: marker, index: at } = match;
    const after = pattern.lastIndex;
    if (marker === '\\' || (marker.startsWith('<') && !marker.endsWith('>') && after === text.length)) end = at;
    else if (marker.startsWith('`')) {
      const closing = new RegExp(`(?<!\`)\`{${marker.length}}(?!\`)`, 'g');
      closing.lastIndex = after;
      if (closing.test(text)) pattern.lastIndex = closing.lastIndex;
      else {
        const code = text.slice(after).replace(/(?<!`)`+$/, '');
        return code.trim() ? close(text.slice(0, after) + code + marker, open) : cutAndClose(text, at, open);
      }
    } else if (marker.endsWith('[')) {
      // After a word, it is an index.
      if (at >= lastLineStart && (marker === '![' || !/[\w\]]/.test(text[at - 1] ?? '')) && isShallow(open))
        open.push({ closer: ']()', at });
    } else if (marker.startsWith(']')) {
      const label = open.findLastIndex(({ closer }) => closer === ']()');
      if (label < 0) continue;
      const target = marker === '](' ? endOfTarget(text, after) : after;
      if (target === undefined || (marker === ']' && after === text.length)) return cutAndClose(text, at, open);
      open.length = label;
      pattern.lastIndex = target;
    } else if (/^[*_~]/.test(marker)) {
      const isLeftOver = readMarks(text, at, marker, open);
      if (isLeftOver && after === text.length && source === text) end = at;
    }
  }
  const entity = source === text ? HALF_ENTITY.exec(text.slice(-40))?.[0] : undefined;
  if (entity && !open.some(({ at }) => at > text.length - entity.length))
    end = Math.min(end, text.length - entity.length);
  return cutAndClose(text, end, open);
}

/** Opens or closes styles by CommonMark's rules. True if the run of markers does neither. */
function readMarks(text: string, at: number, run: string, open: Open[]): boolean {
  const [before, after] = [text[at - 1] ?? '', text[at + run.length] ?? ''];
  const isWord = (character: string) => !SPACE.test(character) && !PUNCTUATION.test(character);
  const flanks = (inside: string, outside: string) =>
    !SPACE.test(inside) && !(isWord(outside) && (run.startsWith('_') || !isWord(inside)));
  const unit = run.startsWith('~') ? '~~' : run.charAt(0);
  let count = Math.floor(run.length / unit.length);
  const whole = count;
  for (; count > 0 && flanks(before, after); count--) {
    const opener = open.findLastIndex(({ closer }) => closer === unit);
    if (opener < 0) break;
    open.length = opener;
  }
  // Between letters or digits, as in 2*3, a lone star is more often a product.
  const opens = flanks(after, before) && !(run === '*' && /\w/.test(before));
  if (count < whole || !opens) return count === whole;
  for (; count > 0 && isShallow(open); count--) open.push({ closer: unit, at });
  return false;
}

/** Nobody opens more at once, and the bound keeps each search among them short. */
function isShallow(open: Open[]): boolean {
  return open.length < 16;
}

/** The place after the bracket that closes a link's target. */
function endOfTarget(text: string, from: number): number | undefined {
  for (let at = from, depth = 1; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text[at] === '(') depth++;
    else if (text[at] === ')' && --depth === 0) return at + 1;
  }
  return undefined;
}

/** Cuts off the end of a text, and with it each opener that then has nothing after it. */
function cutAndClose(text: string, end: number, open: Open[]): string {
  let kept = text.slice(0, end).trimEnd();
  for (let last = open.at(-1); last && /^(?:[*_~]*|!?\[)$/.test(kept.slice(last.at)); last = open.at(-1)) {
    kept = kept.slice(0, last.at).trimEnd();
    open.pop();
  }
  return close(kept, open);
}

function close(text: string, open: Open[]): string {
  return open.reduceRight((closed, { closer }) => closed + closer, text);
}
