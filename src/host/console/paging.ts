import { ValidationError } from '../../core/errors.js';

export const PAGE_SIZE = 25;

export interface Page<Item> {
  items: Item[];
  isFirst: boolean;
  /** What to ask for as `after`, if there are older items. */
  next?: string;
}

/** One page of a list that is newest first. If the item named by `after` is gone, it is the first page. */
export async function readPage<Item extends { id: string }>(
  after: string | undefined,
  list: (query: { limit: number; after?: string }) => Promise<Item[]>,
): Promise<Page<Item>> {
  try {
    const found = await list({ limit: PAGE_SIZE + 1, after });
    const items = found.slice(0, PAGE_SIZE);
    return { items, isFirst: after === undefined, next: found.length > PAGE_SIZE ? items.at(-1)?.id : undefined };
  } catch (error) {
    if (after === undefined || !(error instanceof ValidationError)) throw error;
    return readPage(undefined, list);
  }
}
