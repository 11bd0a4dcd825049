import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import type { RunRequest } from '../../../core/host.js';
import { senderOf } from '../../stores/people.js';
import type { NewRun, WaitingRun } from '../../stores/queue.js';
import type { Store } from '../../stores/store.js';
import { isSoundRequest } from '../damage.js';

const YEAR_MS = 366 * 24 * 60 * 60 * 1000;
const MOST_PER_CHAT = 100;

export const timeSchema = z.union([z.date(), z.number()], 'expected a Date, or milliseconds by the clock');

/** Stores a run that is due later, unless its id is known. `parentId` is the run that asks, which must not have been erased. */
export async function schedule(store: Store, run: NewRun, at: Date | number, parentId?: string): Promise<boolean> {
  const dueAt = Math.ceil(Number(at));
  if (dueAt > run.createdAt + YEAR_MS) throw new ValidationError('A run can be scheduled at most a year ahead.');
  const outcome = await store.schedule({
    ...run,
    dueAt: Math.max(dueAt, run.createdAt),
    parentId,
    most: MOST_PER_CHAT,
  });
  if (outcome === 'full') throw new ValidationError(`A chat can have at most ${MOST_PER_CHAT} scheduled runs.`);
  return outcome === 'added';
}

/** The reminders of a run's sender in its chat. The owner's triggers are none, and their text is private. */
export async function remindersOf(store: Store, asking: RunRequest): Promise<WaitingRun[]> {
  return (await store.scheduledIn(asking.address)).filter(
    ({ request }) =>
      isSoundRequest(request) &&
      request.input.scheduled &&
      request.channel === asking.channel &&
      request.address === asking.address &&
      senderOf(request).authorId === senderOf(asking).authorId,
  );
}
