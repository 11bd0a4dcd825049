import { ValidationError } from '../../core/errors.js';

export const PAGE_SIZE = 25;

export interface Page<Item, Stop = Item> {
  items: Item[];
  isFirst: boolean;
  /** What to ask for as `after`, if there are older items. */
  next?: string;
  /** The last item that a search read, if it stopped before the page was full. */
  stoppedAt?: Stop;
}

/** `count` is how many pages there are. With `hasMore`, it is only how many were counted. */
export type NumberedPage<Item> = { items: Item[]; number: number; count: number; hasMore?: boolean };

export type Part = { limit: number; after?: string };
export type Listed<Item, Stop = Item> = Pick<Page<Item, Stop>, 'items' | 'stoppedAt'>;

/** One page of a list that is newest first. If the item named by `after` is gone, it is the first page. */
export async function readPage<Item extends { id: string }, Stop extends { id: string } = Item>(
  after: string | undefined,
  list: (part: Part) => Promise<Listed<Item, Stop>>,
  size = PAGE_SIZE,
): Promise<Page<Item, Stop>> {
  try {
    const { items, stoppedAt } = await list({ limit: size + 1, after });
    const isFirst = after === undefined;
    if (items.length > size) return { items: items.slice(0, size), isFirst, next: items[size - 1]?.id };
    return { items, isFirst, next: stoppedAt?.id, stoppedAt };
  } catch (error) {
    if (after === undefined || !(error instanceof ValidationError)) throw error;
    return readPage(undefined, list, size);
  }
}

/** A page's number from a URL. */
export const askedNumber = (asked: string | undefined) => Math.min(Math.max(1, Math.trunc(Number(asked)) || 1), 1e6);

/** The page with the number that was asked for, or the nearest one. */
export function nearestPage(length: number, asked: string | undefined) {
  const count = Math.max(1, Math.ceil(length / PAGE_SIZE));
  const number = Math.min(askedNumber(asked), count);
  return { number, count, offset: (number - 1) * PAGE_SIZE };
}

/** A page of a list that is all in memory. */
export function numberedPage<Item>(all: Item[], asked: string | undefined): NumberedPage<Item> {
  const { offset, number, count } = nearestPage(all.length, asked);
  return { items: all.slice(offset, offset + PAGE_SIZE), number, count };
}
