/** A fenced code block, by its places in the text. */
export interface CodeBlock {
  /** The start of its opening line, and the end of its closing fence. With none, `end` is `Infinity`. */
  start: number;
  end: number;
  /** Its code, without the blank space around it. */
  codeStart: number;
  codeEnd: number;
  /** What a part that begins inside it starts with, and what one that stops inside it ends with. */
  reopen: string;
  close: string;
}

// A fence may be indented, or follow a list item's bullet.
const FENCE_LINE = /(?<![^\n])([ \t]*(?:[-*+] +|\d{1,9}[.)] +)?)(`{3,}|~{3,})([^\r\n]*)/g;
const LABEL_MAX_CHARS = 40;

/** Finds the blocks whose fences take up at most half of a part. Any other counts as prose. */
export function findCodeBlocks(text: string, fits: (text: string) => boolean): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  let opening: Fence | undefined;
  for (const { index, 0: line, 1: indent = '', 2: marker = '', 3: label = '' } of text.matchAll(FENCE_LINE)) {
    const fence = { start: index, end: index + line.length, indent, marker, label: label.trimEnd() };
    if (!opening) {
      // With more backticks on the line, it is inline code.
      if (!(marker.startsWith('`') && label.includes('`'))) opening = fence;
    } else if (closes(fence, opening)) {
      blocks.push(toBlock(text, opening, fence));
      opening = undefined;
    }
  }
  if (opening) blocks.push(toBlock(text, opening));
  return blocks.filter(({ reopen, close }) => fits((reopen + close).repeat(2)));
}

type Fence = { start: number; end: number; indent: string; marker: string; label: string };

function closes({ indent, marker, label }: Fence, opening: Fence): boolean {
  const aligned = !indent.trim() && indent.length < opening.indent.length + 4;
  return aligned && !label && marker.startsWith(opening.marker);
}

function toBlock(text: string, opening: Fence, closing?: Fence): CodeBlock {
  const fence = opening.indent.replace(/\S/g, ' ') + opening.marker;
  const label = opening.label.length <= LABEL_MAX_CHARS ? opening.label : '';
  const lineEnd = text[opening.end] === '\r' ? '\r\n' : '\n';
  // What is too long for a label is taken for code.
  const from = opening.start + fence.length + label.length;
  const code = text.slice(from, closing?.start);
  return {
    start: opening.start,
    end: closing ? closing.start + closing.indent.length + closing.marker.length : Infinity,
    codeStart: from + code.length - code.trimStart().length,
    codeEnd: from + code.trimEnd().length,
    reopen: fence + label + lineEnd,
    close: lineEnd + fence,
  };
}
