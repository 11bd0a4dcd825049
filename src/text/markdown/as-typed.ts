import type { MarkdownIt, StateInline } from 'markdown-it';
import { doubtsIn, matchAt } from './doubts.js';
import { FORMULA, holdFormulaLines, lineStart } from './formulas.js';

/** A word in which a backslash escapes nothing is a path, a regular expression or LaTeX. So are its other backslashes. */
const NO_ESCAPE = /(?<!\\)(?:\\\\)*\\\.?[\p{L}\p{N}]|\b[a-z]:\\/iu;
const BACKSLASH = /\\(?:\*(?!\*)|[^\s*`])?/y;
const CONTINUES_LINE = /(?<= )\\(?=\n)/y;
/** As in `handlers[name](event)`, which is no link. */
const INDEX = /(?<=[a-z\d)\]])\[[\w '"+:,.-]{1,64}\](?!\(<?[a-z]+:)/iy;
const BR_TAG = /<br ?\/?>/iy;
/** `>= 5` and `>5` start no quote, and a list would drop the zeros of `007.` */
const STARTS_NO_BLOCK = />[=\d]|0\d/y;
/** On a line of its own, this is an operator and no heading's underline. */
const LONE_SIGN = /([=-])(?!\1)/y;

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
      if (src[pos] === '[') return matchAt(INDEX, src, pos);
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

  for (const rule of markdown.block.ruler.__rules__) {
    const read = rule.fn;
    if (rule.name === 'blockquote' || rule.name === 'list') {
      rule.fn = (state, line, end, silent) =>
        !matchAt(STARTS_NO_BLOCK, state.src, lineStart(state, line)) && read(state, line, end, silent);
    } else if (rule.name === 'lheading') {
      rule.fn = (state, line, end, silent) => {
        if (!read(state, line, end, silent)) return false;
        if (!matchAt(LONE_SIGN, state.src, lineStart(state, state.line - 1))) return true;
        // Takes back the heading's three tokens.
        state.tokens.length -= 3;
        return false;
      };
    }
  }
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
