import { overlapping, type Range } from '../cuts.js';
import type { Block, ListItem, Span } from './tree.js';

/** A piece of a document by its place in the text. `slice` gives what of it lies in a range. */
type Placed<Slice> = Range & { slice(from: number, to: number): Slice };
type Table = Extract<Block, { type: 'table' }>;

/** Gives a block with no text a place. */
const NO_TEXT = '\uFFFC';
const CELL_GAP: Span = { text: ' | ' };

/** A document as one text with no markup, any range of which is a document again. */
export class Layout {
  text = '';
  /** Code blocks, in which a blank line is no paragraph break. */
  readonly codeBlocks: Range[] = [];
  /** Inline code and links. */
  readonly units: (Range & { code?: true })[] = [];
  /** The ends of headings and of tables' heads, which belong with what follows. */
  readonly leads = new Set<number>();
  /** Where each span and each block starts, in order. */
  readonly pieces: Range[] = [];
  readonly slice: (from: number, to: number) => Block[];
  readonly #repeats: (head: Table) => boolean;

  /** `repeats` tells whether a table's head is small enough to stand in each part. */
  constructor(blocks: Block[], repeats: (head: Table) => boolean) {
    this.#repeats = repeats;
    this.slice = this.#blocks(blocks, '\n\n').slice;
  }

  #place<Slice>(write: () => Placed<Slice>['slice']): Placed<Slice> {
    const start = this.text.length;
    this.pieces.push({ start, end: start });
    const slice = write();
    if (this.text.length === start) this.text += NO_TEXT;
    return { start, end: this.text.length, slice };
  }

  #each<Item, Result>(items: Item[], gap: string, place: (item: Item, index: number) => Result): Result[] {
    return items.map((item, index) => {
      if (index > 0) this.text += gap;
      return place(item, index);
    });
  }

  #blocks(blocks: Block[], gap: string): Placed<Block[]> {
    return this.#place(() => {
      const placed = this.#each(blocks, gap, (block) => this.#place(() => this.#block(block)));
      return (from, to) => overlapping(placed, from, to).flatMap(({ slice }) => slice(from, to));
    });
  }

  #block(block: Block): Placed<Block[]>['slice'] {
    switch (block.type) {
      case 'paragraph':
      case 'heading': {
        const { slice, end } = this.#spans(block.spans);
        if (block.type === 'heading') this.leads.add(end);
        return (from, to) => [{ ...block, spans: slice(from, to) }];
      }
      case 'code': {
        const start = this.text.length;
        this.text += block.text;
        this.codeBlocks.push({ start, end: this.text.length });
        return (from, to) => [{ ...block, text: block.text.slice(Math.max(0, from - start), to - start) }];
      }
      case 'quote': {
        const { slice } = this.#blocks(block.blocks, '\n\n');
        return (from, to) => [{ type: 'quote', blocks: slice(from, to) }];
      }
      case 'list':
        return this.#list(block.items, block.start);
      case 'table':
        return this.#table(block);
      case 'rule':
        return () => [block];
    }
  }

  #spans(spans: Span[]): Placed<Span[]> {
    return this.#place(() => {
      const placed = spans.map((span) => {
        const one = { start: this.text.length, end: (this.text += span.text).length, span, code: span.code };
        this.pieces.push({ start: one.start, end: one.start });
        if (span.code || span.href) this.units.push(one);
        return one;
      });
      return (from, to) =>
        overlapping(placed, from, to).map(({ span, start }) => ({
          ...span,
          text: span.text.slice(Math.max(0, from - start), to - start),
        }));
    });
  }

  #list(items: ListItem[], first: number | undefined): Placed<Block[]>['slice'] {
    const placed = this.#each(items, '\n', (item, index) => ({ item, index, ...this.#blocks(item.blocks, '\n') }));
    return (from, to) => {
      const inRange = overlapping(placed, from, to);
      // The rest of an item gets no second bullet.
      const rest = (inRange[0]?.start ?? from) < from ? (inRange.shift()?.slice(from, to) ?? []) : [];
      if (!inRange[0]) return rest;
      const items = inRange.map(({ item, slice }) => ({ ...item, blocks: slice(from, to) }));
      return [...rest, { type: 'list', items, ...(first !== undefined && { start: first + inRange[0].index }) }];
    };
  }

  /** A row that is cut, or has no head above it, becomes a line of text. */
  #table(table: Table): Placed<Block[]>['slice'] {
    const placed = this.#each(table.rows, '\n', (row) => ({
      row,
      ...this.#spans(row.flatMap((cell, index) => (index > 0 ? [CELL_GAP, ...cell] : cell))),
    }));
    const [head] = placed;
    if (!head) return () => [];
    this.leads.add(head.end);
    let repeats: boolean | undefined;

    return (from, to) => {
      const hasHead = from <= head.start || (repeats ??= this.#repeats({ ...table, rows: [head.row] }));
      const blocks: Block[] = [];
      let rows: Table['rows'] | undefined;
      for (const { row, start, end, slice } of overlapping(placed, from, to)) {
        if (!hasHead || start < from || end > to) blocks.push({ type: 'paragraph', spans: slice(from, to) });
        else if (rows) rows.push(row);
        else blocks.push({ ...table, rows: (rows = row === head.row ? [row] : [head.row, row]) });
      }
      return blocks;
    };
  }
}
