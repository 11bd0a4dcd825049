import { setImmediate } from 'node:timers/promises';

const BATCH = 50;

/** Reads something for each item. SQLite answers without yielding, so other work may run between batches. */
export async function mapInBatches<Item, Result>(items: Item[], read: (item: Item) => Promise<Result>) {
  const results: Result[] = [];
  for (let from = 0; from < items.length; from += BATCH) {
    results.push(...(await Promise.all(items.slice(from, from + BATCH).map(read))));
    await setImmediate();
  }
  return results;
}
