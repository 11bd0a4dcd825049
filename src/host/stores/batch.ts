/** Gathers the calls of one event-loop turn into one `flush`, which returns a result for each or fails them all. */
export function batched<Item, Result>(
  flush: (items: Item[]) => Result[] | Promise<Result[]>,
): (item: Item) => Promise<Result> {
  let open: { items: Item[]; results: Promise<Result[]> } | undefined;

  return (item) => {
    if (!open) {
      const items: Item[] = [];
      const results = new Promise((resolve) => setImmediate(resolve)).then(() => {
        open = undefined;
        return flush(items);
      });
      open = { items, results };
    }
    const index = open.items.push(item) - 1;
    return open.results.then((results) => results[index] as Result);
  };
}
