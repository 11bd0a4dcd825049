import { type CodeBlock, findCodeBlocks, sliceWithBlocks } from './code-blocks.js';
import { CODE_POINT, graphemeStarts, LINE, type Limit, LOOKAHEAD, largest, noRoom, PARAGRAPH, WORD } from './cuts.js';

/** A part stops at `end` and the next one begins at `resume`. Between them is only white space. */
interface Cut {
  end: number;
  resume: number;
  /** The block that the cut falls in. */
  block?: CodeBlock;
}

const BEFORE_URL = /(?=https?:\/\/)/gi;
const URL_OR_ESCAPE = /(?:(?:https?|ftp):\/\/|www\.)\S+|&#?\w{1,32};|\\\S/gi;

/** Cuts a text into parts that fit. Each cut looks at one part's worth of text, so time is linear. */
export function* textParts(text: string, bodyStart: number, { fits, maxChars }: Limit): Generator<string> {
  const blocks = findCodeBlocks(text, fits);
  let nextBlock = 0;
  let reopen = '';

  for (let start = 0; start < text.length; ) {
    const inView: CodeBlock[] = [];
    while ((blocks[nextBlock]?.end ?? Infinity) <= start) nextBlock++;
    for (let at = nextBlock; (blocks[at]?.start ?? Infinity) <= start + maxChars; at++) {
      inView.push(blocks[at] as CodeBlock);
    }
    const upTo = (end: number) => reopen + text.slice(start, end);
    const partAt = ({ end, block }: Cut) => reopen + sliceWithBlocks(text, start, end, inView, block);
    const room = largest(start, Math.min(text.length, start + maxChars), (end) => fits(upTo(end)));

    const cut = first(cutsByPreference(text, start, room, bodyStart, inView), (cut) => fits(partAt(cut)));
    if (!cut) throw noRoom(maxChars);
    const part = partAt(cut);
    if (part.trim()) yield part;
    reopen = cut.block?.reopen ?? '';
    start = cut.resume;
  }
}

/** The cuts after `start` and up to `room`: the best kind first, and of each kind the last first. */
function* cutsByPreference(text: string, start: number, room: number, bodyStart: number, blocks: CodeBlock[]) {
  const view = text.slice(start, room + LOOKAHEAD);
  const startsGrapheme = graphemeStarts(view);
  const unbreakable = [...view.matchAll(URL_OR_ESCAPE)].map(({ index, 0: { length } }) => ({
    from: start + index,
    to: start + index + length,
  }));
  const blockAt = (at: number) => blocks.find((block) => block.start < at && at < block.end);

  function* cuts(separator: RegExp, ...rules: ((cut: Cut) => boolean)[]): Generator<Cut> {
    for (const { index, 0: gap } of [...view.matchAll(separator)].reverse()) {
      const end = start + index;
      if (end > room || end + gap.length === start) continue;
      const block = blockAt(end);
      // Spaces mean something in code.
      const cut = { end, resume: block && !gap.endsWith('\n') ? end : end + gap.length, block };
      if (cut.resume > start && rules.every((rule) => rule(cut))) yield cut;
    }
  }
  const inProse = ({ block }: Cut) => !block;
  const afterTitle = ({ end }: Cut) => start > 0 || end > bodyStart;
  const keepsUrls = ({ end }: Cut) => !unbreakable.some(({ from, to }) => from < end && end < to);
  const keepsGraphemes = ({ end, resume }: Cut) => startsGrapheme(resume - start) && startsGrapheme(end - start);
  const keepsFences = (cut: Cut) => leavesCodeOnBothSides(text, start, cut) && !makesFence(text, start, cut);

  if (room === text.length) yield { end: room, resume: room, block: blockAt(room) };
  yield* cuts(PARAGRAPH, inProse, afterTitle);
  yield* cuts(LINE, afterTitle, keepsFences);
  yield* cuts(WORD, keepsUrls, keepsFences, keepsGraphemes);
  yield* cuts(CODE_POINT, keepsUrls, keepsFences, keepsGraphemes);
  // From here on, something is longer than a whole part.
  yield* cuts(BEFORE_URL, keepsFences, keepsGraphemes);
  yield* cuts(CODE_POINT, keepsFences, keepsGraphemes);
  yield* cuts(CODE_POINT, keepsGraphemes);
  yield* cuts(CODE_POINT);
}

function leavesCodeOnBothSides(text: string, start: number, { end, resume, block }: Cut): boolean {
  return !block || (block.codeStart < end && resume < block.codeEnd && text.slice(start, end).trim() !== '');
}

/** Whether a cut inside a line would leave backticks or tildes at the start of one, or alone on it. */
function makesFence(text: string, start: number, { end, resume }: Cut): boolean {
  if (text[resume - 1] === '\n') return false;
  if (/^[ \t]*(?:[-*+] +|\d+[.)] +)?(?:```|~~~)/.test(text.slice(resume, resume + LOOKAHEAD))) return true;
  return /(?:^|\n)[ \t]*(?:`{3,}[^`\n]*|~{3,}[ \t]*)$/.test(text.slice(Math.max(start, end - LOOKAHEAD), end));
}

function first<T>(items: Iterable<T>, matches: (item: T) => boolean): T | undefined {
  for (const item of items) if (matches(item)) return item;
  return undefined;
}
