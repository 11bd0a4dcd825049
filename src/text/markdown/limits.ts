import type { MarkdownIt, Token } from 'markdown-it';

// The parser cannot be paused, so it gets a budget. A step is a token, or a look at one line or one marker.

/** How deep lists and quotes may be nested. */
export const MAX_DEPTH = 8;
/** For the inside of one paragraph. A message that fits never needs as many. */
export const INLINE_STEPS = 8192;
/** For a document's blocks. Short rows are filled up, so even a small source can stand for a huge document. */
export const blockSteps = ({ length }: string) => Math.min(4 * length + 4096, length / 2 + 16_384);

const PAST_LIMIT = new Error('The text is past a limit of the parser.');
let left = { steps: 0, depth: 0 };

/** What `parse` returns, or nothing if the parser runs out of steps or goes too deep. */
export function withinLimits<Result>(steps: number, parse: () => Result): Result | undefined {
  left = { steps, depth: MAX_DEPTH };
  try {
    return parse();
  } catch (error) {
    if (error === PAST_LIMIT) return undefined;
    throw error;
  }
}

function takeStep(): false {
  if (--left.steps < 0 || left.depth < 0) throw PAST_LIMIT;
  return false;
}

/** The parser's own tokens take several times as long to make. A table has three for each cell, and a text one for each marker. */
function addToken(tokens: Token[], type: string, tag: string, nesting: Token['nesting'], level: number): Token {
  const token = { type, tag, nesting, level, map: null, children: null, content: '', markup: '', info: '' } as Token;
  tokens.push(token);
  return token;
}

/** A plugin that counts the parser's steps. */
export function limits({ block, inline }: MarkdownIt): void {
  // A look at a line tries every rule, so it counts twice.
  block.ruler.before('table', 'limits', () => takeStep() || takeStep(), {
    alt: ['paragraph', 'reference', 'blockquote'],
  });
  inline.ruler.after('text', 'limits', takeStep);
  inline.State = class extends inline.State {
    override push(type: string, tag: string, nesting: Token['nesting']): Token {
      takeStep();
      if (!type.startsWith('text')) return super.push(type, tag, nesting);
      if (this.pending) this.pushPending();
      return addToken(this.tokens, type, tag, nesting, this.level);
    }
  };
  block.State = class extends block.State {
    override push(type: string, tag: string, nesting: Token['nesting']): Token {
      if (tag === 'li' || tag === 'blockquote') left.depth -= nesting;
      takeStep();
      this.level += nesting;
      return addToken(this.tokens, type, tag, nesting, this.level - Math.max(0, nesting));
    }
  };
}
