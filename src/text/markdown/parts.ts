import { CODE_POINT, graphemeStarts, LINE, type Limit, LOOKAHEAD, largest, noRoom, PARAGRAPH, WORD } from '../cuts.js';
import { commonMark } from './commonmark.js';
import { Layout, overlapping, type Range } from './layout.js';
import { parseMarkdown } from './parse.js';
import type { Block, Span } from './tree.js';
import { isOwnLabel, runs, textOf, writeBlocks } from './write.js';

/** A part stops at `end` and the next one begins at `resume`. Between them is only white space. */
type Cut = { end: number; resume: number };

const URL = /(?:(?:https?|ftp):\/\/|www\.)\S+/gi;
const dialect = commonMark();
const write = (blocks: Block[]) => writeBlocks(blocks, dialect);

/**
 * Cuts Markdown into parts that fit, each of them well-formed. A cut depends on one part's worth of the document,
 * so time is linear, and the earlier parts of a text that grows stay the same.
 */
export function* markdownParts(source: string, { fits, maxChars }: Limit): Generator<string> {
  const blocks = parseMarkdown(source);
  spellOutLinks(blocks, maxChars, (block) => fits(write([block])));
  const layout = new Layout(blocks, (head) => fits(write([head, head])));
  const { length } = layout.text;

  for (let start = 0; start < length; ) {
    const upTo = (end: number) => write(layout.slice(start, end));
    let cut: Cut | undefined;
    // A shorter part can be the longer one as sent, so each cut is checked. The steps back double.
    let room = largest(start, start + maxChars, (end) => fits(upTo(end)));
    for (let back = 1; !cut; back *= 2) {
      cut = room >= length ? { end: length, resume: length } : bestCut(layout, start, room);
      if (!cut) throw noRoom(maxChars);
      if (!fits(upTo(cut.end))) [room, cut] = [Math.max(start, cut.end - back), undefined];
    }
    const part = upTo(cut.end);
    if (part.trim()) yield part;
    start = cut.resume;
  }
}

/** The last cut of the best kind that there is after `start` and up to `room`. */
function bestCut({ text, codeBlocks, units, leads }: Layout, start: number, room: number): Cut | undefined {
  const view = text.slice(start, room + LOOKAHEAD);
  const startsGrapheme = graphemeStarts(view);
  const urls = Array.from(view.matchAll(URL), ({ index, 0: url }) => ({
    start: start + index,
    end: start + index + url.length,
  }));
  const around = <Item extends Range>(ranges: Item[], at: number) => overlapping(ranges, at, at)[0];

  function last(separator: RegExp, ...rules: ((cut: Cut) => boolean)[]): Cut | undefined {
    for (const { index, 0: gap } of [...view.matchAll(separator)].reverse()) {
      const end = start + index;
      if (end > room || end === start) continue;
      // Spaces mean something in code.
      const isCode = overlapping(codeBlocks, end, end + gap.length)[0] ?? isInlineCode(end, end + gap.length);
      const cut = { end, resume: isCode && gap !== '\n' ? end : end + gap.length };
      if (rules.every((rule) => rule(cut))) return cut;
    }
    return undefined;
  }
  const isInlineCode = (from: number, to: number) => overlapping(units, from, to).some(({ code }) => code);
  const inProse = ({ end, resume }: Cut) => resume > end && overlapping(codeBlocks, end, resume).length === 0;
  const keepsLeads = ({ end }: Cut) => !leads.has(end) && !leads.has(end - 1);
  const keepsBlankCode = ({ end, resume }: Cut) =>
    overlapping(codeBlocks, end, resume).every((block) => block.start < end && resume < block.end);
  const keepsUnits = ({ end }: Cut) => !around(units, end);
  const keepsUrls = ({ end }: Cut) => !around(urls, end);
  const keepsGraphemes = ({ end, resume }: Cut) => startsGrapheme(resume - start) && startsGrapheme(end - start);

  return (
    last(PARAGRAPH, inProse, keepsLeads) ??
    last(LINE, keepsLeads, keepsBlankCode) ??
    last(WORD, keepsLeads, keepsBlankCode, keepsUnits, keepsUrls, keepsGraphemes) ??
    last(WORD, keepsBlankCode, keepsUrls, keepsGraphemes) ??
    last(CODE_POINT, keepsUrls, keepsGraphemes) ??
    // From here on, something is longer than a whole part.
    last(CODE_POINT, keepsGraphemes) ??
    last(CODE_POINT)
  );
}

/** Makes text of each link that leaves its label too little of a part, since only text can be cut. */
function spellOutLinks(blocks: Block[], maxChars: number, fits: (block: Block) => boolean): void {
  const spellOut = (spans: Span[], like: Extract<Block, { spans: Span[] }> = { type: 'paragraph', spans }) =>
    runs(spans, ({ href }) => href).flatMap((run): Span[] => {
      const [href, label] = [run[0]?.href, textOf(run)];
      if (!href || href.length < maxChars / 16) return run;
      const isOwn = isOwnLabel(label, href);
      if (fits({ ...like, spans: [{ ...run[0], text: isOwn ? label : label.slice(0, maxChars / 4) }] })) return run;
      return [...run.map((span) => ({ ...span, href: undefined })), ...(isOwn ? [] : [{ text: ` (${href})` }])];
    });
  for (const block of blocks) {
    if ('spans' in block) block.spans = spellOut(block.spans, block);
    else if (block.type === 'table') block.rows = block.rows.map((row) => row.map((cell) => spellOut(cell)));
    else if (block.type === 'quote') spellOutLinks(block.blocks, maxChars, (one) => fits({ ...block, blocks: [one] }));
    else if (block.type === 'list') {
      for (const item of block.items)
        spellOutLinks(item.blocks, maxChars, (one) => fits({ ...block, items: [{ ...item, blocks: [one] }] }));
    }
  }
}
