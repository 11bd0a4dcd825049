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
  /** Set if it is indented so far that only its list makes it a block. `listStart` is the outermost item's line. */
  nested?: { listStart: number; openingIndent: string; codeIndent: string };
}

// A fence may be indented, or follow a list item's bullet.
const FENCE_LINE = /(?<![^\n])([ \t]*(?:[-*+] +|\d{1,9}[.)] +)?)(`{3,}|~{3,})([^\r\n]*)/g;
const OUTER_ITEM = /(?<![^\n]) {0,3}(?:[-*+]|\d{1,9}[.)])[ \t]/g;
const TOO_DEEP = /^(?: {4}| *\t)/;
const LABEL_MAX_CHARS = 40;

/** Finds the blocks whose fences take up at most half of a part. Any other counts as prose. */
export function findCodeBlocks(text: string, fits: (text: string) => boolean): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  const items = [...text.matchAll(OUTER_ITEM)].map(({ index }) => index);
  let item = -1;
  let opening: Fence | undefined;
  for (const { index, 0: line, 1: indent = '', 2: marker = '', 3: label = '' } of text.matchAll(FENCE_LINE)) {
    while ((items[item + 1] ?? Infinity) <= index) item++;
    const fence = { start: index, end: index + line.length, indent, marker, label: label.trimEnd(), item: items[item] };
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

type Fence = { start: number; end: number; indent: string; marker: string; label: string; item?: number };

function closes({ indent, marker, label }: Fence, opening: Fence): boolean {
  const aligned = !indent.trim() && indent.length < opening.indent.length + 4;
  return aligned && !label && marker.startsWith(opening.marker);
}

function toBlock(text: string, opening: Fence, closing?: Fence): CodeBlock {
  const codeIndent = opening.indent.replace(/\S/g, ' ');
  const fence = codeIndent + opening.marker;
  const nested =
    opening.item !== undefined && TOO_DEEP.test(codeIndent)
      ? { listStart: opening.item, openingIndent: opening.indent.replace(/\S.*/, ''), codeIndent }
      : undefined;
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
    reopen: (nested ? opening.marker : fence) + label + lineEnd,
    close: lineEnd + fence,
    nested,
  };
}

/** The text of a part, and its closing fence. A nested block that the part takes out of its list moves to the margin. */
export function sliceWithBlocks(text: string, start: number, end: number, blocks: CodeBlock[], open?: CodeBlock) {
  let part = '';
  let done = start;
  for (const block of blocks) {
    const { nested } = block;
    if (!nested || start <= nested.listStart || block.start >= end) continue;
    const [from, to] = [Math.max(start, block.start), Math.min(end, block.end)];
    const indent = start <= block.start ? nested.openingIndent : nested.codeIndent;
    // With the character before it, which tells whether it starts a line.
    const code = text.slice(from - 1, to) + (block === open ? block.close : '');
    part += text.slice(done, from) + code.replaceAll(`\n${indent}`, '\n').slice(1);
    if (block === open) return part;
    done = to;
  }
  return part + text.slice(done, end) + (open?.close ?? '');
}
