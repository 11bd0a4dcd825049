import { z } from 'zod';
import { encodeAddress } from '../../../core/address.js';
import { isId } from '../../../core/ids.js';
import { positions } from '../../engine/attempt/positions.js';
import { approvalIdOf } from '../../engine/identifiers.js';
import type { ApprovalRecord, Decision } from '../approvals.js';
import { fromJsonText, lookupKey } from '../encoding.js';
import { tagOf } from '../people.js';
import { adapterAt, type Messages, questionOf } from './messages.js';
import type { OldRun } from './old.js';

const text = z.string();
/** Only the value of an open notice has the last three, and it has no `address` in the source chat. */
const noticeSchema = z
  .object({ approvalId: text, channelId: text, channel: text, address: text, ids: z.array(text) })
  .partial();

/** Returns the rows of a run's approvals, and gives `messages` their notices. */
export function convertApprovals(run: OldRun, messages: Messages) {
  return run.approvals.map(({ id, expires_at, data, decision: stored }) => {
    const asked = [...messages.noticeIds.keys(), ...messages.all.map(({ position }) => questionOf(position))];
    // A notice that was closed with no journal to go by is under the approval's id.
    const position = asked.find((position) => approvalIdOf(position) === id) ?? id;
    addNotice(run, id, position, messages);

    const { id: _, runId: __, expiresAt: ___, ...record } = Object(fromJsonText(data)) as Partial<ApprovalRecord>;
    const row = {
      id,
      run: run.seq,
      expires_at,
      data: JSON.stringify({ askedAt: run.created_at, askedInSource: false, ...record }),
    };
    // Format 2 left a cancelled run's approvals undecided.
    const withdrawn = run.cancelled ? { status: 'expired', withdrawn: true, at: run.finished_at } : undefined;
    if (stored === null && !withdrawn) return row;
    const { at, ...decision } = Object(stored === null ? withdrawn : fromJsonText(stored)) as Partial<Decision>;
    const adapter = adapterAt(messages.chatOf(position)?.address);
    return {
      ...row,
      decision: JSON.stringify(decision),
      decided_at: typeof at === 'number' ? at : run.created_at,
      decider: decision.by?.id ? tagOf({ adapter, authorId: decision.by.id }) : null,
    };
  });
}

function addNotice({ asked, notices }: OldRun, approval: string, position: string, messages: Messages): void {
  const values = notices
    .map(({ json }) => noticeSchema.safeParse(fromJsonText(json)).data)
    .filter((value) => value?.approvalId === approval);
  const open = values.find((value) => value?.ids);
  const ids = open?.ids ?? messages.noticeIds.get(position);
  const { channelId, channel = asked.channel } = open ?? values[0] ?? {};
  const address = open ? (open.address ?? asked.address) : (messages.chatOf(position)?.address ?? guess(channelId));
  if (!ids || !address) return;

  messages.noteChat(position, { channel, address });
  const isClosed = !open && messages.all.some((message) => message.position === positions.verdict(position));
  const parts = ids.map((id) => ({ id, send: position, key: position }));
  const target = { channel, address, parts, channelId };
  Object.assign(messages.at(position), {
    state: isClosed ? 'current' : 'open',
    approval,
    target,
    post: lookupKey(ids[0]),
  });

  /** Format 2 kept no notice's address. A click needs only its adapter, with which a chat's id begins. */
  function guess(threadId = ''): string | undefined {
    if (threadId === asked.input.channelId) return asked.address;
    const [adapter] = threadId.split(':');
    return isId(adapter) && isId(threadId) ? encodeAddress({ adapter, threadId }, Infinity) : undefined;
  }
}
