import type { Delimiter } from 'markdown-it';
import { matchAt } from './doubts.js';
import { INLINE_STEPS, withinLimits } from './limits.js';
import { blockTokens, normalize, parser } from './tokens.js';

/** A line that says nothing yet: a bullet, a box, or half of a fence, a rule or a table's rule. */
const ONLY_MARKERS = /^(?:[\s>#*+=_~`|:-]|\d{1,9}[.)])*(?:\[[ xX]?\]?[\s*_~`]*)?$/;
/** A last line that may turn out to be the head of a table. */
const TABLE_HEAD = /(?:^|\n)[ \t>]*\|[^\n]*$/;
const HALF_ESCAPE = /(?:\\|&#?\w{0,32})$/y;
/** The end of a label, with none or only the start of a target. */
const HALF_LINK = /\](?:\((?:\([^()\n]*\)|[^()\n])*(?:\([^()\n]*)?)?$/y;
const WHOLE_NAME = /\w{1,128}\W/y;
const HALF_AUTOLINK = /<(?:https?|mailto):[^\s<>]*$/y;

/** What closes something that is open, and where that starts. */
type Open = { closer: string; at: number };

/** Markdown that is still being written, with what is open at its end closed, and without what says nothing yet. */
export function closeMarkup(given: string): string {
  const text = normalize(given);
  const lastLineAt = text.lastIndexOf('\n') + 1;
  const lastLine = text.slice(lastLineAt);
  const marker = lastLine.replace(/^[\s>]*/, '');
  const withoutLastLine = text.slice(0, Math.max(0, lastLineAt - 1));
  const saysNothing = ONLY_MARKERS.test(lastLine);
  // With a word in place of the markers, the parser tells which block they would continue.
  const leaf = lastLeaf(saysNothing ? `${text.slice(0, text.length - marker.length)}x` : text);
  if (!leaf || leaf.type === 'code_block') return text;
  if (leaf.type === 'fence') {
    if (leaf.at === lastLineAt) return text.slice(0, lastLineAt);
    const isHalfClosing = marker !== '' && marker !== leaf.markup && leaf.markup.startsWith(marker);
    return isHalfClosing ? withoutLastLine : text;
  }

  const said = saysNothing ? withoutLastLine : text;
  if (!['paragraph_open', 'heading_open', 'tr_open'].includes(leaf.type)) return said;
  let tail = said.slice(leaf.at);
  if (leaf.type === 'paragraph_open') tail = tail.replace(TABLE_HEAD, '');
  // A row's cells are read one by one, so only the last can be open.
  const cell = leaf.type === 'tr_open' ? tail.search(/(?<!\\)\|(?:\\\||[^|])*$/) + 1 : 0;
  const open = tail.slice(cell);
  return said.slice(0, leaf.at + cell) + (withinLimits(INLINE_STEPS, () => closeInline(open)) ?? open);
}

/** The last block that holds no other, with the place of its first line. */
function lastLeaf(text: string) {
  const token = blockTokens(text)?.findLast(({ map, type }) => map && type !== 'inline');
  let at = 0;
  for (let line = token?.map?.[0] ?? 0; line > 0; line--) at = text.indexOf('\n', at) + 1;
  return token && { type: token.type, markup: token.markup, at };
}

function closeInline(source: string): string {
  let text = source.trimEnd();
  const isCutShort = text === source;
  const labels: number[] = [];

  for (const { at, end } of readInline(text).pieces) {
    const piece = text.slice(at, end);
    if (/^`+$/.test(piece)) {
      const code = text.slice(end).replace(/(?<!`)`+$/, '');
      text = code.trim() ? text.slice(0, end) + code + piece : text.slice(0, at);
      break;
    }
    const isHalf = (pattern: RegExp) => matchAt(pattern, text, at) !== undefined;
    if (isHalf(HALF_AUTOLINK) || (isCutShort && isHalf(HALF_ESCAPE)) || (labels.length > 0 && isHalf(HALF_LINK))) {
      text = text.slice(0, at);
      break;
    }
    // After a word, a bracket is an index.
    if (piece === '[' && !/[\w\]]/.test(text[at - 1] ?? '')) labels.push(text[at - 1] === '!' ? at - 1 : at);
    else if (piece === ']') labels.pop();
    else if (piece.includes('\n')) labels.length = 0;
  }
  return closeStyles(text.trimEnd(), labels, isCutShort || text !== source.trimEnd());
}

/** Closes what is open. Markers at the very end that do nothing yet are dropped, since the next chunk decides. */
function closeStyles(given: string, labels: number[], mayGrow: boolean): string {
  let text = given;
  let { open, unusedEnd } = readInline(text);
  const kept = text.slice(0, text.length - unusedEnd);
  // Right after a word, as in `6*` or `__init__`, they are more likely text.
  if (open.length > 0 || (mayGrow && !/\w/.test(kept.slice(-1)))) text = kept.trimEnd();
  const label = labels.at(-1);
  if (label !== undefined && /^!?\[[*_~]*$/.test(text.slice(label)))
    return closeStyles(text.slice(0, label).trimEnd(), [], true);
  if (text !== given) ({ open } = readInline(text));

  // A bracket before a number or a sign more likely starts an array or a range.
  if (label !== undefined && /^!?\[[\p{L}*_~`]/u.test(text.slice(label))) open.push({ closer: ']()', at: label });
  const closed = open.sort((a, b) => a.at - b.at).reduceRight((closed, { closer }) => closed + closer, text);
  // Where the parser would not take a closer, it would show as a character that nobody wrote.
  const after = closed === text ? undefined : readInline(closed);
  return after?.unusedEnd === 0 && after.open.length === 0 ? closed : text;
}

/** Asks the parser how it divides a text, which styles stay open, and how many markers at the end it has no use for. */
function readInline(text: string) {
  const { inline } = parser();
  const state = new inline.State(text, parser(), {}, []);
  const pieces: { at: number; end: number }[] = [];
  const markersAt: number[] = [];
  while (state.pos < text.length) {
    const at = state.pos;
    if (!inline.ruler.getRules('').some((rule) => rule(state, false))) state.pending += text[state.pos++];
    pieces.push({ at, end: state.pos });
    while (markersAt.length < state.delimiters.length) markersAt.push(at);
  }
  for (const rule of inline.ruler2.getRules('').slice(0, 1)) rule(state);

  const open: Open[] = [];
  const used = new Set(state.delimiters.flatMap(({ end }, index) => (end < 0 ? [] : [index, end])));
  for (let index = 0; index < state.delimiters.length; index++) {
    const { open: opens, end, token } = state.delimiters[index] as Delimiter;
    const [closer, at] = [state.tokens[token]?.content ?? '', markersAt[index] ?? 0];
    // What opened inside a closed style stays text, and so does a name such as `_id` once its word has ended.
    if (end >= 0) index = end;
    else if (opens && !(closer === '_' && matchAt(WHOLE_NAME, text, at))) open.push({ closer, at });
  }
  let unusedEnd = 0;
  for (const { at, end } of pieces.toReversed()) {
    if (!/^[*_~]+$/.test(text.slice(at, end))) break;
    const taken = markersAt.filter((start, index) => start === at && used.has(index)).length;
    unusedEnd += end - at - taken * (text[at] === '~' ? 2 : 1);
    if (taken > 0) break;
  }
  return { pieces, open, unusedEnd };
}
