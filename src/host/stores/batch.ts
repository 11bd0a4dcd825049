/**
 * Gathers calls into batches. `run` begins at a batch's first call, and ends the gathering when it calls `take`,
 * which it must not do before it has returned. It resolves to a result for each item, or fails them all.
 */
export function batched<Item, Result>(run: (take: () => Item[]) => Promise<Result[]>): (item: Item) => Promise<Result> {
  let open: { items: Item[]; results: Promise<Result[]> } | undefined;

  return (item) => {
    if (!open) {
      const items: Item[] = [];
      const take = () => {
        if (open?.items === items) open = undefined;
        return items;
      };
      open = { items, results: run(take).finally(take) };
    }
    const index = open.items.push(item) - 1;
    return open.results.then((results) => results[index] as Result);
  };
}
