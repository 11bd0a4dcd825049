import { asksSender, CAUSES, type Cause, callsTool, idIn, type Update } from './traffic.js';
import type { Ending } from './workers.js';

/**
 * A call is `admitted` before it goes on record, and `started` and `returned` are the tool's first and last lines.
 * These close the window in which a kill may cut it off:
 * - `stored`: the store has confirmed its result.
 * - `told`, `left`: the model got its result, or its attempt ended. Both must wait for the store.
 * - A `Cause`: its run's signal was aborted for that.
 * `told of a cut` is the model's news that a payment, which is not repeatable, has no result.
 */
export interface ToolEvent {
  event: 'admitted' | 'started' | 'returned' | 'stored' | 'told' | 'left' | Cause | 'told of a cut';
  /** The update's text. */
  text: string;
  life: number;
  at: number;
}

type Call = { life: number; at: number; returned?: boolean; closedBy?: ToolEvent['event'] };

const byCause = () => Object.fromEntries(CAUSES.map((cause) => [cause, 0])) as Record<Cause, number>;

/** Each update that calls a tool does so once. A call that was cut off is made again, unless it is a payment. */
export function checkTools(updates: Update[], events: ToolEvent[], ended: Map<number, Ending>) {
  const violations = {
    'payments begun again': [] as number[],
    'payments given up without cause': [] as number[],
    'tool calls repeated without cause': [] as number[],
    'tool calls missing': [] as number[],
    'held calls that their fault did not cut off': [] as number[],
  };
  const counts = { cutOff: byCause(), repeated: byCause(), neverBegun: 0 };

  // A tool that asks runs again with each answer, and its posts are what is checked.
  const callers = updates.filter((update) => callsTool(update) && !asksSender(update));
  const calls = new Map(callers.map(({ id }): [number, Call[]] => [id, []]));
  const admitted = new Map(callers.map(({ id }): [number, Call[]] => [id, []]));
  const toldOfCutAt = new Map<number, number>();
  for (const { event, text, life, at } of events) {
    const [own = [], passed = []] = [calls.get(idIn(text)), admitted.get(idIn(text))];
    const call = [...passed, ...own].findLast((call) => call.life === life);
    if (event === 'admitted') passed.push({ life, at });
    else if (event === 'started') own.push({ life, at });
    else if (event === 'told of a cut') toldOfCutAt.set(idIn(text), toldOfCutAt.get(idIn(text)) ?? at);
    else if (call && event === 'returned') call.returned = true;
    else if (call) call.closedBy ??= event;
  }

  /** What had cut a call off by the time `at`, if anything had. */
  function causeOf({ life, closedBy }: Call, at: number): Cause | undefined {
    if (closedBy) return CAUSES.find((cause) => cause === closedBy);
    const ending = ended.get(life);
    return ending && ending.at < at ? ending.cause : undefined;
  }

  for (const { id, kind, heldFor } of callers) {
    const own = calls.get(id)!;
    const givenUpAt = kind === 'pay' ? toldOfCutAt.get(id) : undefined;
    const causes = own.slice(1).map((again, index) => causeOf(own[index]!, again.at));
    if (!givenUpAt && !own.some(({ returned }) => returned)) violations['tool calls missing'].push(id);
    if (kind === 'pay' && own.length > 1) {
      violations['payments begun again'].push(id);
      continue;
    }
    // A call is on record before its first line, and a fault can fall between the two.
    if (givenUpAt) {
      const call = own[0] ?? admitted.get(id)!.findLast(({ at }) => at < givenUpAt);
      const cause = call && causeOf(call, givenUpAt);
      if (cause && !own[0]) counts.neverBegun++;
      else causes.push(cause);
    }
    for (const cause of causes) {
      if (cause) counts[givenUpAt ? 'cutOff' : 'repeated'][cause]++;
      else violations[givenUpAt ? 'payments given up without cause' : 'tool calls repeated without cause'].push(id);
    }
    if (heldFor && causes[0] !== heldFor) violations['held calls that their fault did not cut off'].push(id);
  }
  return { violations, counts };
}
