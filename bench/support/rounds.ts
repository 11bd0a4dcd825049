export const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

export function print(label: string, figure: string): void {
  console.log(`  ${label.padEnd(64)}${figure}`);
}

/** Prints the median and the range. */
export function printRatios(label: string, ratios: number[], target?: string): void {
  const [middle, low, high] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((x) => x.toFixed(2));
  print(label, `${middle}× (${low} to ${high})${target ? `, target ${target}` : ''}`);
}

/**
 * Runs the sides in turn, a warm-up and then each round in the other order, and prints their medians.
 * Returns a function that prints the median and the range of two sides' ratios, round by round.
 */
export async function interleave<Name extends string>(
  sides: Record<Name, () => Promise<number>>,
  rounds = ROUNDS,
  unit = '/s',
) {
  const names = Object.keys(sides) as Name[];
  const rates = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round <= rounds; round++) {
    for (const name of round % 2 ? names : names.toReversed()) {
      const rate = await sides[name]();
      if (round > 0) rates.get(name)!.push(rate);
    }
  }
  for (const [name, values] of rates) print(name, `${Math.round(median(values)).toLocaleString('en')}${unit}`);

  return (ours: Name, theirs: Name, target?: string) => {
    const ratios = rates.get(ours)!.map((rate, round) => rate / rates.get(theirs)![round]!);
    printRatios(`${ours} / ${theirs}`, ratios, target);
  };
}
