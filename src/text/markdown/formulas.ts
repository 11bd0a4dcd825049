import type { StateBlock } from 'markdown-it';

// No platform is asked to typeset LaTeX. A formula is found only so that nothing in it is taken for markup.

const { raw } = String;
/** The inside of a formula, which holds no code and no link. Each stops at the next opener, so the search is linear. */
const upTo = (stop: string) => raw`(?:(?!${stop}|\x60|\]\(\w+:)(?:\\[^]|[^\\])){0,4096}?`;
/** Stars that are no power. Dollar signs on both sides of these are prices. */
const BOLD = raw`(?<![\w^)}*])\*\*|(?<!\^)\*\*(?![\w(\\{-])`;
const IN_DOLLARS = upTo(raw`[$\n]|${BOLD}`);
/** A stream may stop inside a formula, or inside the bold text around one. */
const TEXT_ENDS = raw`(?=\\?(?:\*\*)?$)`;

export const FORMULA = new RegExp(
  [
    raw`\\\((?:${upTo(raw`\\[()]`)}(?:\\\)|${TEXT_ENDS})|)`,
    // Around a word or a number, the brackets are only escaped.
    raw`\\\[(?!(?:\d+|\p{L}{2}[\p{L}\d ]*)\\\])${upTo(raw`\\[[\]]`)}\\\]`,
    raw`\\\[(?=\s|[^[\]]*$)${upTo(raw`\\[[\]]`)}${TEXT_ENDS}`,
    raw`\\begin\{${upTo(raw`\\(?:begin|end)\{`)}(?:(?=\\(?:begin|end)\{)|${TEXT_ENDS})`,
    raw`\$\$${upTo(raw`\$\$|${BOLD}`)}\$\$`,
    raw`(?<=(?:^|\n)[ >]{0,24})\$\$${upTo(raw`\$\$`)}(?:\$\$|${TEXT_ENDS})`,
    // The second sign of `$3 to $7` or `$A/$B` starts something, so it ends no formula.
    raw`\$(?![\s$])${IN_DOLLARS}(?<!\s)\$(?![A-Za-z\d])`,
    // With spaces inside its signs, or with no end yet, a formula has to look like one.
    raw`\$(?=[^$\n]*?(?:\\[^*_$]|\^|\S_[{\d]|[)|\]]_))${IN_DOLLARS}(?:(?<= )\$(?!\w)|${TEXT_ENDS})`,
  ].join('|'),
  'uy',
);
const OPENS_BLOCK = /\$\$|\\\[|\\begin\{/;
const CLOSERS: Record<string, string> = { $$: '$$', '\\[': '\\]', '\\begin{': '\\end{' };

export const lineStart = ({ bMarks, tShift }: StateBlock, line: number) => Number(bMarks[line]) + Number(tShift[line]);

/** Keeps the lines of a formula in the paragraph that opens it, so that `=` makes no heading and `- b` no list. */
export function holdFormulaLines(state: StateBlock, first: number, end: number): false {
  const textOf = (line: number) => state.src.slice(lineStart(state, line), state.eMarks[line]).trim();
  const opening = textOf(first);
  const opener = OPENS_BLOCK.exec(opening)?.[0];
  const closer = opener && CLOSERS[opener];
  if (!opener || !closer || opening.includes(closer, opening.indexOf(opener) + opener.length)) return false;

  let [line, blank] = [first + 1, Infinity];
  for (; line < end; line++) {
    const text = textOf(line);
    // The next item of a list of prices, such as `- $$ Bistro`.
    if (text && opening !== opener && Number(state.sCount[line]) < state.blkIndent) return false;
    if (text.includes(closer) || text.includes(opener) || /^(?:```|~~~)/.test(text)) break;
    if (!text) blank = Math.min(blank, line);
  }
  const last = line < end ? textOf(line) : '';
  // A sign inside a line may be a price, so one of the two has to start its line. Both do, around a blank line.
  const startingLines = Number(opening.startsWith(opener)) + Number(last.startsWith(closer));
  const isClosed = last.includes(closer) && startingLines > (blank < line ? 1 : 0);
  const isUnfinished = opening === opener || (line === end && opening.startsWith(opener));
  const held = isClosed ? line + 1 : isUnfinished ? Math.min(line, blank) : first;
  for (line = first + 1; line < held; line++) {
    // These tell the parser that a line can only continue a paragraph, and that it is not blank.
    state.sCount[line] = -1;
    if (state.isEmpty(line)) state.tShift[line] = -1;
  }
  return false;
}
