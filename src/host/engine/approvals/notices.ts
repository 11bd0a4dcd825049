import { decodeAddress } from '../../../core/address.js';
import { readApprovalButton } from '../../../core/approval-buttons.js';
import { ChatError, ValidationError } from '../../../core/errors.js';
import type { DecisionRequest } from '../../../core/host.js';
import type { Receipt } from '../../../core/outgoing.js';
import type { ApprovalRecord, Decision } from '../../stores/approvals.js';
import type { StoredMessage } from '../../stores/messages.js';
import { tagOf } from '../../stores/people.js';
import type { Store } from '../../stores/store.js';
import { positions } from '../attempt/positions.js';
import { idsOf } from '../replies/message-log.js';
import { PostedReply } from '../replies/posted-reply.js';
import { type Destination, recordAt, type Sender, sendOnce } from '../replies/send.js';
import type { Runtime } from '../runtime.js';
import type { UseStore } from '../store-handle.js';
import type { Approvals } from './approvals.js';
import type { Asked } from './routing.js';
import { type Audience, replacementsFor, toNotice } from './wording.js';

const AWAITING = "That needs approval first. I've asked for it.";

/** Tells a chat of a question. If it can be decided there, the notice stays `open` until it is edited to say how. */
export async function sendNotice(
  sender: Sender,
  position: string,
  approval: ApprovalRecord,
  to: Asked,
): Promise<unknown> {
  const { channel, address } = to;
  const message = toNotice(position, approval, audienceOf(sender, to));
  const record = recordAt(sender, position, to, to.kind);
  if (!(channel.hasApprovers || approval.isQuestion) || !record.target) return sendOnce(sender, message, to, record);

  // These are stored with the post that arrives, so that no crash leaves a notice with dead buttons.
  const actions = channel.actionsAt(address);
  if (!approval.isQuestion || (message.buttons && actions?.editEveryMs !== undefined)) record.state = 'open';
  record.approval = approval.id;
  record.target.channelId = actions?.channelId();
  const posted = new PostedReply(sender.attempt.messages, record, { channel: channel.name, address, ids: [] });
  return sendOnce(sender, message, to, record, posted);
}

/** Sends `awaitingApproval`, if there is such a text, to a person whose request waits elsewhere. */
export async function tellSender(
  sender: Sender,
  position: string,
  approval: ApprovalRecord,
  isPosted: boolean,
): Promise<void> {
  const { attempt } = sender;
  const { channel: name, address, agent, triggered, input } = attempt.claim.request;
  const channel = attempt.runtime.channels.get(name);
  const nobodyWaits = triggered || input.interaction?.type === 'reaction' || attempt.claim.paused;
  if (!channel || nobodyWaits) return;

  const to = audienceOf(sender, { channel, address });
  const fallback = channel.privateNotices || !isPosted ? AWAITING : undefined;
  const body = replacementsFor(to)('awaitingApproval', { agent, tool: approval.question.tool }) ?? fallback;
  if (body === undefined) return;
  const key = positions.awaiting(position);
  try {
    await sendOnce(sender, { kind: 'message', key, body }, to, recordAt(sender, key, to, 'awaiting'));
  } catch (error) {
    if (!attempt.isSilenced) attempt.report('could not tell its sender that it waits for an approval', error);
  }
}

/** Edits a notice to say who decided what. The decision stands whether or not that works. */
export async function closeNotice(
  sender: Sender,
  position: string,
  approval: ApprovalRecord,
  decision: Decision,
  to: Asked,
): Promise<void> {
  const { attempt } = sender;
  const notice = attempt.messages.find(position);
  if (notice?.state !== 'open' || !notice.target?.parts) return;
  const key = positions.verdict(position);
  const record = Object.assign(recordAt(sender, key, to, to.kind), { owners: approverTag(decision, to.address) });
  const replaces = { channel: to.channel.name, address: to.address, ids: notice.target.parts.map(({ id }) => id) };
  try {
    await sendOnce(sender, { ...toNotice(key, approval, audienceOf(sender, to), decision), replaces }, to, record);
  } catch (error) {
    // The notice stays open, for `AbandonedNotices`.
    if (attempt.isSilenced || (error instanceof ChatError && error.retryable)) return;
    attempt.report(
      approval.isQuestion
        ? 'could not take the buttons off its question'
        : 'could not edit the notice of an approval that has been decided',
      error,
    );
  }
  notice.state = 'current';
  await attempt.messages.save(notice);
}

/** A verdict names its approver, who clicked in the chat that it is in. */
export function approverTag({ by }: Decision, address: string): string | undefined {
  return by && tagOf({ adapter: decodeAddress(address, Infinity).adapter, authorId: by.id });
}

/** The notices with buttons that are this message of a platform. An id may be in use in several chats. */
async function noticesAt(store: Store, channel: string, adapter: string, messageId: string): Promise<StoredMessage[]> {
  return (await store.noticesWith(messageId)).filter(
    (notice) =>
      notice.target?.channel === channel &&
      decodeAddress(notice.target.address, Infinity).adapter === adapter &&
      idsOf(notice).includes(messageId),
  );
}

/** A button's data can be forged, so the message that it is on has to be that approval's notice. */
export async function isOnNotice(store: Store, click: DecisionRequest, approvalId: string): Promise<boolean> {
  const notices = await noticesAt(store, click.channel, click.adapter, click.messageId);
  return notices.some(({ approval, target }) => approval === approvalId && target?.channelId === click.channelId);
}

export async function decideByClick(click: DecisionRequest, use: UseStore, approvals: Approvals): Promise<boolean> {
  const button = readApprovalButton(click.buttonId);
  if (!button) return false;
  const { approvalId, approved, option } = button;
  if (!(await use((store) => isOnNotice(store, click, approvalId)))) return false;

  try {
    if (!approved) await approvals.deny(approvalId);
    else if (option === undefined) await approvals.approve(approvalId);
    else {
      const chosen = (await approvals.get(approvalId))?.options?.[option];
      await approvals.approve(approvalId, { option: chosen?.id ?? '' });
    }
    return true;
  } catch (error) {
    if (error instanceof ValidationError) return false;
    throw error;
  }
}

/** Refuses an edit of a notice: its buttons would then approve something other than its text says. */
export async function checkNoNotice({ channels, store }: Runtime, { channel, address, ids }: Receipt): Promise<void> {
  if (!channels.get(channel)?.hasApprovers) return;
  const { adapter } = decodeAddress(address, Infinity);
  for (const id of ids) {
    if ((await noticesAt(store, channel, adapter, id)).length > 0) {
      throw new ValidationError("edit: no run can edit an approval's notice.");
    }
  }
}

function audienceOf({ attempt }: Sender, to: Destination): Audience {
  return { ...to, meta: attempt.claim.request.meta, report: attempt.runtime.report };
}
