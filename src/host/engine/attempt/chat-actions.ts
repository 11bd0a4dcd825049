import { hash } from 'node:crypto';
import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import type { RunRequest } from '../../../core/host.js';
import { checkOptions } from '../../../core/options.js';
import type { RunActions } from '../../../core/run.js';
import { senderOf } from '../../stores/people.js';
import { pausing } from '../chats/pauses.js';
import { schedule, timeSchema } from '../chats/schedule.js';
import { toNewRun } from '../identifiers.js';
import type { Attempt } from './attempt.js';
import type { Kind } from './journal.js';
import type { Scope } from './scope.js';
import { clip } from './timeline.js';

/** How far before its message a time may be, as "now" is when a model rounds it to the minute. */
const PAST_MS = 60_000;
const scheduleSchema = z.strictObject({ at: timeSchema, text: z.string().regex(/\S/, 'expected a text') });

/** What a run can do to its own chat, besides sending. */
export function chatActions(scope: Scope): Pick<RunActions, 'schedule' | 'handOver'> {
  const { attempt } = scope;
  const { claim, runtime } = attempt;
  const { store, clock } = runtime;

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

    handOver: (reason) =>
      scope.start(async () => {
        checkOptions('handOver', z.string().optional(), reason, ValidationError);
        const { id: runId, request } = claim;
        const asked = { address: request.address, reason: reason && clip(reason), runId, person: senderOf(request) };
        const once = { runId, kind: 'handed-over' satisfies Kind };
        await attempt.send(() => store.changePause(request.address, pausing(asked, clock.now()), once));
      }),
  };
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
