import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';
import { doubtsIn, matchAt } from './doubts.js';

/** The inside of a formula, which holds no code and no link. Each stops at the next opener, so the search is linear. */
const upTo = (stop: string) => String.raw`(?:(?!${stop}|\x60|\]\(\w+:)(?:\\[^]|[^\\])){1,4096}`;
const FORMULA = new RegExp(
  [
    String.raw`\\\((?:${upTo(String.raw`\\[()]`)}\\\))?`,
    // Around a word or a number, the brackets are only escaped.
    String.raw`\\\[(?!(?:\d+|\p{L}{2}[\p{L}\d ]*)\\\])${upTo(String.raw`\\[[\]]`)}\\\]`,
    String.raw`\\begin\{${upTo(String.raw`\\(?:begin|end)\{`)}(?=\\(?:begin|end)\{)`,
    String.raw`\$\$${upTo(String.raw`\$\$|\*\*`)}\$\$`,
    // As in a stream, a block may not have its end yet.
    String.raw`(?<=(?:^|\n)[ >]{0,24})(?:\$\$|\\\[)(?=\n)${upTo(String.raw`\$\$|\\[[\]]`)}(?:\$\$|$)`,
    // The second sign of `$3 to $7` or `$A/$B` starts something, so it ends no formula.
    String.raw`\$(?!\s)${upTo(String.raw`[$\n]|\*\*`)}(?<!\s)\$(?![A-Za-z\d])`,
    String.raw`\$ (?=[^$\n]*[\\^_])${upTo(String.raw`[$\n]|\*\*`)}(?<= )\$`,
  ].join('|'),
  'uy',
);
const OPENS_BLOCK = /\$\$|\\\[|\\begin\{/;
const CLOSERS: Record<string, string> = { $$: '$$', '\\[': '\\]', '\\begin{': '\\end{' };

/** A word in which a backslash escapes nothing is a path, a regular expression or LaTeX. So are its other backslashes. */
const NO_ESCAPE = /(?<!\\)(?:\\\\)*\\\.?[\p{L}\p{N}]|\b[a-z]:\\/iu;
const BACKSLASH = /\\(?:\*(?!\*)|[^\s*`])?/y;
const CONTINUES_LINE = /(?<= )\\(?=\n)/y;
const BR_TAG = /<br ?\/?>/iy;

/** A plugin that leaves arithmetic, formulas, paths and addresses as typed, where CommonMark would find markup. */
export function asTyped(markdown: MarkdownIt): void {
  class State extends markdown.inline.State {
    #isDoubted: ReturnType<typeof doubtsIn> | undefined;
    #inPath: Uint8Array | undefined;
    #openItalics = 0;

    override scanDelims(start: number, canSplitWord: boolean) {
      const run = super.scanDelims(start, canSplitWord);
      const isDoubted = (this.#isDoubted ??= doubtsIn(this.src));
      run.can_open &&= !isDoubted(start, 'opens');
      run.can_close &&= !isDoubted(start, 'closes');
      if (this.src[start] !== '*' || run.length % 2 === 0) return run;
      // A lone star takes none of the two that opened a bold text.
      if (run.length === 1 && this.#openItalics === 0) run.can_close = false;
      if (run.can_close && this.#openItalics > 0) this.#openItalics--;
      else if (run.can_open) this.#openItalics++;
      return run;
    }

    /** The stretch from here on that is no markup, if one starts here. */
    typedHere(): string | undefined {
      const { src, pos } = this;
      if (src[pos] !== '$' && src[pos] !== '\\') return undefined;
      const formula = matchAt(FORMULA, src, pos);
      if (formula || src[pos] === '$') return formula;
      return matchAt((this.#inPath ??= findPaths(src))[pos] ? BACKSLASH : CONTINUES_LINE, src, pos);
    }
  }
  markdown.inline.State = State;
  markdown.inline.ruler.before('escape', 'as_typed', (state, silent) => {
    const typed = (state as State).typedHere();
    if (!typed || state.pos + typed.length > state.posMax) return false;
    if (!silent) state.pending += typed;
    state.pos += typed.length;
    return true;
  });
  markdown.inline.ruler.push('br_tag', readBrTag);
  markdown.block.ruler.before('lheading', 'formula_lines', holdFormulaLines, { alt: ['paragraph'] });
}

function findPaths(text: string): Uint8Array {
  const inPath = new Uint8Array(text.length);
  for (const { 0: word, index } of text.matchAll(/[^\s`]+/g)) {
    if (word.includes('\\') && NO_ESCAPE.test(word)) inPath.fill(1, index, index + word.length);
  }
  return inPath;
}

/** A table's cell has no other way to break a line. */
function readBrTag(state: StateInline, silent: boolean): boolean {
  const tag = state.src[state.pos] === '<' && matchAt(BR_TAG, state.src, state.pos);
  if (!tag) return false;
  if (!silent) state.push('br_tag', '', 0).content = tag;
  state.pos += tag.length;
  return true;
}

/** Keeps the lines of a formula in the paragraph that opens it, so that `=` makes no heading and `- b` no list. */
function holdFormulaLines(state: StateBlock, first: number, end: number): false {
  const textOf = (line: number) => state.src.slice(state.bMarks[line], state.eMarks[line]).trim();
  const opening = state.src
    .slice(Number(state.bMarks[first]) + Number(state.tShift[first]), state.eMarks[first])
    .trim();
  const opener = OPENS_BLOCK.exec(opening)?.[0];
  const closer = opener && CLOSERS[opener];
  if (!opener || !closer || opening.includes(closer, opening.indexOf(opener) + opener.length)) return false;

  let [line, blank] = [first + 1, Infinity];
  for (; line < end; line++) {
    const text = textOf(line);
    if (text.includes(closer) || text.includes(opener) || /^(?:```|~~~)/.test(text)) break;
    if (!text) blank = Math.min(blank, line);
  }
  const last = line < end ? textOf(line) : '';
  // A sign inside a line may be a price, so one of the two has to start its line. Both do, around a blank line.
  const startingLines = Number(opening.startsWith(opener)) + Number(last.startsWith(closer));
  const isClosed = last.includes(closer) && startingLines > (blank < line ? 1 : 0);
  const held = isClosed ? line + 1 : opening === opener ? Math.min(line, blank) : first;
  for (line = first + 1; line < held; line++) {
    // These tell the parser that a line can only continue a paragraph, and that it is not blank.
    state.sCount[line] = -1;
    if (state.isEmpty(line)) state.tShift[line] = -1;
  }
  return false;
}
