import { randomUUID } from 'node:crypto';
import { within } from '../../../core/clock.js';
import { readFailure } from '../../../core/failure.js';
import type { PostedParts } from '../../../core/outgoing.js';
import type { StoredMessage } from '../../stores/messages.js';
import type { Attempt } from '../attempt/attempt.js';
import { positions } from '../attempt/positions.js';
import { findChannel, type Runtime } from '../runtime.js';
import type { MessageLog } from './message-log.js';
import { recordAt, send } from './send.js';
import { NO_ROOM, StreamUpdates } from './stream-updates.js';

/** How long a chat's next run waits for the deletion. */
const DELETE_MS = 2000;

/** Posts and edits an attempt's temporary message, as a stream that never gets its final text. None where nothing can be edited. */
export function temporaryUpdates(attempt: Attempt): StreamUpdates | undefined {
  const { runtime, claim, messages } = attempt;
  const to = { channel: findChannel(runtime, claim.request.channel), address: claim.request.address };
  const { editEveryMs, appendOnly, isServed, spendOnUpdate } = to.channel.actionsAt(to.address) ?? {};
  if (editEveryMs === undefined || (appendOnly && !isServed)) return undefined;

  const sender = { attempt, effects: attempt.stepEffects };
  // Each attempt has its own, so that one which has lost its run cannot overwrite the next one's.
  const position = positions.temporary(claim.id, randomUUID());
  const record = recordAt(sender, position, to, 'temporary');
  const posted: PostedParts = {
    key: position,
    parts: [],
    async save() {
      const parts = posted.parts.map(({ id }) => ({ id }));
      if (JSON.stringify(parts) === JSON.stringify(record.target?.parts)) return;
      record.state = 'open';
      record.target = { channel: to.channel.name, address: to.address, parts };
      await messages.save(record);
    },
  };
  let count = 0;
  async function update(body: string) {
    if (sender.effects.closed.aborted) return undefined;
    const endRequest = spendOnUpdate?.(count === 0);
    if (spendOnUpdate && !endRequest) return NO_ROOM;
    const message = { kind: 'message', key: positions.send(position, ++count), body } as const;
    return await send(sender, message, to, record, { posted, partial: true }).finally(endRequest);
  }
  return new StreamUpdates(update, runtime.clock, editEveryMs);
}

/** Deletes the temporary messages that a run has in its chat. The scheduler's sweep takes those that this leaves. */
export async function clearTemporary({ temporary, messages, runtime, claim }: Attempt): Promise<void> {
  async function clear(): Promise<void> {
    await temporary?.end();
    for (const message of messages.temporary) await deleteTemporary(runtime, claim.id, messages, message, true);
  }
  await within(
    runtime.clock,
    DELETE_MS,
    clear().catch(() => {}),
  );
}

/** Deletes one, or reports that it stays. With `mayTryAgain`, a failure that may pass leaves it open instead. */
export async function deleteTemporary(
  runtime: Runtime,
  runId: string,
  log: MessageLog,
  message: StoredMessage,
  mayTryAgain: boolean,
): Promise<void> {
  const { channel = '', address = '', parts = [] } = message.target ?? {};
  try {
    const chat = runtime.channels.get(channel)?.actionsAt(address);
    if (!chat) throw new Error('Its channel is not started.');
    for (const { id } of parts) await chat.remove(id);
  } catch (cause) {
    if (mayTryAgain && readFailure(cause).kind !== 'final') return;
    const problem = `Run ${runId} has a temporary message that could not be deleted, and stays in its chat.`;
    runtime.report(Object.assign(new Error(problem, { cause }), { runId }));
  }
  await log.save(Object.assign(message, { state: 'current', content: undefined }));
}
