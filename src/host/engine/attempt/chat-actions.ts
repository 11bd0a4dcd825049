import { hash } from 'node:crypto';
import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import type { RunRequest } from '../../../core/host.js';
import { checkOptions } from '../../../core/options.js';
import type { RunActions } from '../../../core/run.js';
import { senderOf } from '../../stores/people.js';
import { remindersOf, schedule, timeSchema } from '../chats/schedule.js';
import { toNewRun } from '../identifiers.js';
import type { Attempt } from './attempt.js';
import type { Scope } from './scope.js';
import { clip } from './timeline.js';

/** How far before its message a time may be, as "now" is when a model rounds it to the minute. */
const PAST_MS = 60_000;
const scheduleSchema = z.strictObject({ at: timeSchema, text: z.string().regex(/\S/, 'expected a text') });

/** What a run can do to its own chat, besides sending. */
export function chatActions(scope: Scope): Pick<RunActions, 'schedule' | 'reminders' | 'unschedule' | 'handOver'> {
  const { attempt } = scope;
  const { claim, runtime } = attempt;
  const { store, clock } = runtime;

  /** Reads once, since the run itself may change what a replay would find. */
  const readOnce = <T>(key: string[], read: () => Promise<T>) =>
    scope.once(hash('sha256', JSON.stringify(key)), read, { repeatable: true });

  return {
    schedule: (wanted) =>
      scope.act(async (position) => {
        checkOptions('schedule', scheduleSchema, wanted, ValidationError);
        // By the message's time, so that a late replay gets the same answer.
        if (Number(wanted.at) < claim.createdAt - PAST_MS) {
          throw new ValidationError(`schedule: "at" is in the past. It is now ${new Date(clock.now()).toISOString()}.`);
        }
        const run = toNewRun(noteFrom(attempt, position, wanted.text), clock.now());
        await attempt.send(() => schedule(store, run, wanted.at, claim.id));
        return { runId: run.id };
      }),

    reminders: () =>
      scope.act(async (position) => {
        const found = await readOnce(['reminders', position], async () => {
          const runs = await remindersOf(store, claim.request);
          await takeOnTaint(
            attempt,
            runs.flatMap(({ request }) => request.taint),
          );
          return runs.map(({ id, at, request }) => ({ runId: id, at, text: request.input.message.text }));
        });
        return found.map((reminder) => ({ ...reminder, at: new Date(reminder.at) }));
      }),

    unschedule: (runId) =>
      scope.act(async (position) => {
        checkOptions('unschedule', z.string("expected a reminder's runId"), runId, ValidationError);
        await readOnce(['unschedule', position, runId], async () => {
          if ((await remindersOf(store, claim.request)).some(({ id }) => id === runId)) return;
          throw new ValidationError(
            'unschedule: the sender has no reminder with this id in this chat, or it has begun or ended. reminders() lists those that are left.',
          );
        });
        await attempt.send(() => store.cancel(runId, clock.now()));
      }),

    handOver: (reason) =>
      scope.start(async () => {
        checkOptions('handOver', z.string().optional(), reason, ValidationError);
        const { id: runId, request } = claim;
        const asked = { address: request.address, reason: reason && clip(reason), runId, person: senderOf(request) };
        await attempt.send(() => store.pause(asked, clock.now()));
      }),
  };
}

/** It is stored too, since a replay skips the tool or the `once` that has read the text. */
export async function takeOnTaint(attempt: Attempt, sources: string[]): Promise<void> {
  const { claim, runtime } = attempt;
  const added = [...new Set(sources)].filter((source) => !claim.request.taint.includes(source));
  if (added.length === 0) return;
  attempt.addTaint(added);
  await runtime.store.addTaint(claim.id, added);
}

/** The request of a run that this one schedules. It has the same rights, and the taint of all that has been read. */
function noteFrom({ claim: { request }, taint }: Attempt, position: string, text: string): RunRequest {
  const { adapter, event, threadId, channelId, message } = request.input;
  return {
    ...request,
    triggered: true,
    idempotencyKey: hash('sha256', JSON.stringify(['schedule', position])),
    taint: [...taint],
    input: { adapter, event, threadId, channelId, scheduled: true, message: { id: '', text, author: message.author } },
    conversation: request.conversation && { ...request.conversation, text },
  };
}
