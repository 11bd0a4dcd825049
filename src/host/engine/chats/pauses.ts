import type { Pause } from '../../stores/pauses.js';
import type { RunRecord } from '../../stores/runs.js';
import type { Runtime } from '../runtime.js';

const DAY_MS = 24 * 60 * 60 * 1000;
/** How many of a chat's runs are searched for its last message. */
const LOOKED_AT = 100;

type Asked = Pick<Pause, 'address' | 'reason' | 'runId' | 'person'> & { forMs?: number };

export const holds = (pause: Pause | undefined, now: number): pause is Pause =>
  pause !== undefined && pause.until > now;

/** A chat's pause once it is asked for. One that holds keeps its beginning, and whatever is not given anew. */
export function pausing({ address, reason, runId, person, forMs }: Asked, now: number) {
  return (stored: Pause | undefined): Pause => {
    const old = holds(stored, now) ? stored : undefined;
    const lasts = forMs ?? old?.forMs ?? DAY_MS;
    return {
      address,
      since: old?.since ?? now,
      until: now + lasts,
      forMs: lasts,
      reason: reason?.trim() || old?.reason,
      runId: runId ?? old?.runId,
      person: person ?? old?.person,
    };
  };
}

/** Ends the pauses that have run out, and reports those that leave someone waiting. Returns when the next one will. */
export async function endPauses({ store, clock, report }: Runtime): Promise<number | undefined> {
  const { ended, next } = await store.endPauses(clock.now());
  for (const { address, runId: handedOver } of ended) {
    const last = (await store.listRuns({ address, order: 'newest', limit: LOOKED_AT })).find(isSaidByPeople);
    if (!last || !(last.skipped === 'paused' || last.id === handedOver)) continue;
    const problem = `A chat's pause ran out, and nobody has answered its last message. To see it: chatlane runs show ${last.id}`;
    report(Object.assign(new Error(problem), { runId: last.id }));
  }
  return next;
}

/** A person's message, or an answer of staff that has not failed. */
function isSaidByPeople({ request, status, skipped }: RunRecord): boolean {
  if (request.say) return status !== 'failed' && skipped === undefined;
  return !request.triggered && request.input?.interaction?.type !== 'reaction';
}
