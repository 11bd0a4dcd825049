import { cutParts, type Limit, overlapping } from '../cuts.js';
import { PAUSE, type Pausing } from '../pauses.js';
import { commonMark } from './commonmark.js';
import { Layout } from './layout.js';
import { parseWithPauses } from './parse.js';
import type { Block, Span } from './tree.js';
import { groupNeighbours, isOwnLabel, textOf, writeBlocks } from './write.js';

/** A part is converted without a pause, so it holds at most this many spans and blocks. */
const MAX_PIECES = 1536;

const dialect = commonMark();
const write = (blocks: Block[]) => writeBlocks(blocks, dialect);

/** Cuts Markdown into parts that fit, each of them well-formed. */
export function* markdownParts(source: string, limit: Limit): Pausing<string> {
  const blocks = yield* parseWithPauses(source);
  yield PAUSE;
  spellOutLinks(blocks, limit.maxChars, (block) => limit.fits(write([block])));
  yield PAUSE;
  const { text, codeBlocks, units, leads, pieces, slice } = new Layout(blocks, (head) =>
    limit.fits(write([head, head])),
  );
  yield* cutParts(
    {
      text,
      codeBlocks,
      units,
      roomAt: (start) => (overlapping(pieces, start, start + limit.maxChars)[MAX_PIECES]?.start ?? Infinity) - start,
      endsLead: (at) => leads.has(at) || leads.has(at - 1),
      // A blank first or last line of code would be lost in the gap.
      keepsBlocks: ({ end, resume }) =>
        overlapping(codeBlocks, end, resume).every((block) => block.start < end && resume < block.end),
      write: ({ start, end }) => write(slice(start, end)),
    },
    limit,
  );
}

/** Makes text of each link that leaves its label too little of a part, since only text can be cut. */
function spellOutLinks(blocks: Block[], maxChars: number, fits: (block: Block) => boolean): void {
  const spellOut = (spans: Span[], like: Extract<Block, { spans: Span[] }> = { type: 'paragraph', spans }) =>
    groupNeighbours(spans, ({ href }) => href).flatMap((group): Span[] => {
      const [href, label] = [group[0]?.href, textOf(group)];
      if (!href || href.length < maxChars / 16) return group;
      const isOwn = isOwnLabel(label, href);
      if (fits({ ...like, spans: [{ ...group[0], text: isOwn ? label : label.slice(0, maxChars / 4) }] })) return group;
      return [...group.map((span) => ({ ...span, href: undefined })), ...(isOwn ? [] : [{ text: ` (${href})` }])];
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
