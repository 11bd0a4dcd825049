import { decodeAddress } from '../../../core/address.js';
import { readApprovalButton } from '../../../core/approval-buttons.js';
import { ValidationError } from '../../../core/errors.js';
import type { DecisionRequest } from '../../../core/host.js';
import type { Json } from '../../../core/messages.js';
import type { ChannelMessage, Receipt, Shown } from '../../../core/outgoing.js';
import type { Values } from '../../../core/values.js';
import type { ApprovalRecord, Decision } from '../../stores/store.js';
import { type Destination, type Sender, sendOnce } from '../replies/reply.js';
import { persistently } from '../runtime.js';
import type { Approvals } from './approvals.js';

/** Where a notice with buttons stands. It is kept by the message, which is all that a click can be trusted for. */
type Notice = { approvalId: string; channelId?: string };

const NAME_MAX_CHARS = 64;

function noticeKey(channel: string, adapter: string, messageId: string): string {
  return `notice:${JSON.stringify([channel, adapter, messageId])}`;
}

/** Tells the chat of a question. Where it can be decided there, the notice's place goes on record. */
export function sendNotice(sender: Sender, key: string, approval: ApprovalRecord, to: Destination): Promise<void> {
  const { attempt } = sender;
  const { runtime } = attempt;
  const { channel, address } = to;
  if (!channel.hasApprovers) return sendOnce(sender, toNotice(key, approval, to), to);

  const notice: Notice = { approvalId: approval.id, channelId: channel.gesturesAt(address)?.channelId() };
  const ttlMs = approval.expiresAt - runtime.clock.now() + runtime.retentionMs;
  const { adapter } = decodeAddress(address, Infinity);
  const shown: Shown = {
    key,
    parts: [],
    async save() {
      const ids = shown.parts.map(({ id }) => id);
      const keep = (id: string) =>
        persistently(runtime, () => runtime.values.set(noticeKey(channel.name, adapter, id), notice, ttlMs));
      await Promise.all([...ids.map(keep), attempt.record(`notice:${key}`, ids)]);
    },
  };
  // Before the send counts as made, so that no crash leaves a notice whose buttons are dead.
  return sendOnce(sender, toNotice(key, approval, to), to, { shown, before: () => shown.save() });
}

/** Edits a notice to say who decided what. The decision stands whether or not that works. */
export async function closeNotice(
  sender: Sender,
  key: string,
  approval: ApprovalRecord,
  to: Destination,
): Promise<void> {
  const { attempt } = sender;
  const ids = attempt.recall(`notice:${key}`) as string[] | undefined;
  if (!ids || !approval.decision) return;
  const replaces = { channel: to.channel.name, address: to.address, ids };
  const verdict = verdictOf(approval, approval.decision);
  try {
    await sendOnce(sender, { ...toNotice(`${key}:verdict`, approval, to), verdict, replaces }, to);
  } catch (error) {
    attempt.report('could not edit the notice of an approval that has been decided', error);
  }
}

export async function decideByClick(click: DecisionRequest, values: Values, approvals: Approvals): Promise<boolean> {
  const button = readApprovalButton(click.buttonId);
  const notice = await values.get<Notice>(noticeKey(click.channel, click.adapter, click.messageId));
  if (!button || notice?.approvalId !== button.approvalId || notice.channelId !== click.channelId) return false;

  const { approvalId, approved, option } = button;
  try {
    if (!approved) await approvals.deny(approvalId);
    else if (option === undefined) await approvals.approve(approvalId);
    else
      await approvals.approve(approvalId, { option: (await approvals.get(approvalId))?.options?.[option]?.id ?? '' });
    return true;
  } catch (error) {
    if (error instanceof ValidationError) return false;
    throw error;
  }
}

/** Buttons beside other words would approve what nobody had seen. */
export async function checkNoNotice(
  { attempt: { runtime } }: Sender,
  { channel, address, ids }: Receipt,
): Promise<void> {
  if (!runtime.channels.get(channel)?.hasApprovers) return;
  const { adapter } = decodeAddress(address, Infinity);
  for (const id of ids) {
    if (await persistently(runtime, () => runtime.values.get(noticeKey(channel, adapter, id)))) {
      throw new ValidationError("edit: no run can edit an approval's notice.");
    }
  }
}

function toNotice(
  key: string,
  approval: ApprovalRecord,
  { channel }: Destination,
): ChannelMessage & { kind: 'approval' } {
  const { id: approvalId, author, question } = approval;
  const { title, body, options, tool, arguments: input } = question;
  const notice = {
    kind: 'approval' as const,
    key,
    approvalId,
    title,
    body,
    options,
    expiresAt: new Date(approval.expiresAt),
  };
  return channel.hasApprovers ? { ...notice, details: { from: author, tool, arguments: input } as Json } : notice;
}

function verdictOf({ question }: ApprovalRecord, { status, option, by }: Decision): string {
  if (status === 'expired') return 'Expired with no answer.';
  const who = by
    ? Array.from(by.name ?? by.id)
        .slice(0, NAME_MAX_CHARS)
        .join('')
    : 'the owner';
  const chosen = question.options?.find(({ id }) => id === option)?.label;
  return `${status === 'approved' ? 'Approved' : 'Denied'} by ${who}${chosen ? `: ${chosen}` : ''}.`;
}
