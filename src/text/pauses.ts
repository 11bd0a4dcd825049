import { setImmediate } from 'node:timers/promises';

/** Yielded between two pieces of long work, where the process may do something else. */
export const PAUSE = Symbol('pause');
export type Pausing<Item, Result = void> = Generator<Item | typeof PAUSE, Result>;

/** How long the work goes on before it takes a pause. */
const WORK_MS = 10;

/** The items of some work. `for` reads them at once; `for await` lets the event loop run on the way. */
export function withPauses<Item>(work: Pausing<Item>): Generator<Item> & AsyncIterable<Item> {
  function* atOnce() {
    for (const item of work) if (item !== PAUSE) yield item;
  }
  async function* withBreaks() {
    let pauseAt = 0;
    for (const item of work) {
      if (item !== PAUSE) yield item;
      else if (performance.now() >= pauseAt) pauseAt = (await setImmediate(), performance.now() + WORK_MS);
    }
  }
  return Object.assign(atOnce(), { [Symbol.asyncIterator]: withBreaks });
}
