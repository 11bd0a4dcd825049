import { ChatError, ValidationError } from '../../../core/errors.js';
import type { Json } from '../../../core/messages.js';
import type { ApprovalRecord, Decision, Question } from '../../stores/approvals.js';
import type { Attempt } from '../attempt/attempt.js';
import { positions } from '../attempt/positions.js';
import { clip } from '../attempt/timeline.js';
import { DamagedError, isSoundApproval } from '../damage.js';
import { approvalIdOf } from '../identifiers.js';
import type { Sender } from '../replies/send.js';
import { findChannel } from '../runtime.js';
import { closeNotice, sendNotice, tellSender } from './notices.js';
import { type Asked, reportNotice, routeNotice } from './routing.js';

const DEFAULT_EXPIRY_MS = 24 * 60 * 60 * 1000;

type Asking = Question & { expiresInMs?: number };

/** The owner denied a request, or let it expire. */
export class NotApprovedError extends ValidationError {}

/** Returns the decision on a question, and the question as it was first asked. With none yet, the attempt ends here. */
export async function ask(
  sender: Sender,
  position: string,
  asking: Asking,
  wanted: Asked,
): Promise<{ decision: Decision; question: Question }> {
  const { attempt } = sender;
  const approvalId = approvalIdOf(position);
  const to = await routeNotice(attempt, position, wanted);
  const approval = await storeApproval(attempt, approvalId, asking, to);
  const { decision, question } = approval;
  attempt.timeline.noteOnce({ type: 'approval', approvalId, text: clip(question.body) }, `asked:${approvalId}`);

  if (decision) {
    const { at, by: _, ...decided } = decision;
    attempt.timeline.noteOnce({ type: 'decision', approvalId, ...decided }, `decided:${approvalId}`, at);
    if (to) await closeNotice(sender, position, approval, decision, to);
    if (!(await asksAgain(attempt, position, decision))) return { decision, question };
    return ask(sender, positions.askedAgain(position), asking, wanted);
  }

  try {
    // What the work owes has to arrive first, and must not wait for the decision.
    if (sender.outbox?.failure) throw sender.outbox.failure.cause;
    await (to ? sendNotice(sender, position, approval, to) : reportNotice(sender, position, approvalId, wanted));
    if (!to || !attempt.isSource(to.channel.name, to.address))
      await tellSender(sender, position, approval, Boolean(to));
  } catch (error) {
    attempt.noticeFailure = error;
    if (sender.outbox?.failure || !(error instanceof ChatError) || attempt.willRetry(error)) throw error;
    attempt.report('waits for an approval whose notice could not be sent. It is on the list of approvals', error);
  }
  return attempt.waitFor(approval);
}

/** Stores an approval unless an earlier attempt has, and reads it back. */
export async function storeApproval(attempt: Attempt, id: string, asking: Asking, to?: Asked): Promise<ApprovalRecord> {
  const { claim, runtime } = attempt;
  const { expiresInMs = DEFAULT_EXPIRY_MS, ...question } = asking;
  const { store, clock } = runtime;
  const { agent, channel, address, input } = claim.request;
  const times = { askedAt: clock.now(), expiresAt: clock.now() + expiresInMs };
  await store.addApproval({
    id,
    runId: claim.id,
    ...times,
    agent,
    channel,
    address,
    author: input.message.author,
    question,
    askedInSource: to !== undefined && attempt.isSource(to.channel.name, to.address),
    ...(to?.kind === 'question' && { isQuestion: true }),
  });
  const stored = await readApproval(attempt, id);
  if (stored.decision || stored.expiresAt > clock.now()) return stored;
  // Expiry is stored as a decision, so that either it or a late click wins, and never both.
  await store.decide(id, { status: 'expired', at: clock.now() });
  return readApproval(attempt, id);
}

async function readApproval(attempt: Attempt, id: string): Promise<ApprovalRecord> {
  const approval = await attempt.runtime.store.getApproval(id);
  // A run that was erased meanwhile could not store its approval, and must not wait for it.
  if (!approval || !isSoundApproval(approval)) throw new DamagedError('approval');
  if (approval.decision?.withdrawn && !approval.decision.paused) {
    // Another process has cancelled the run, and this one has yet to hear of it.
    attempt.halt('cancelled');
    attempt.throwIfSilenced();
  }
  return approval;
}

/** Whether a pause withdrew the question, or the run has failed and been retried since it first found it expired. */
export async function asksAgain({ journal }: Attempt, position: string, decision: Decision): Promise<boolean> {
  if (decision.paused || decision.status !== 'expired') return decision.paused === true;
  const { timesFailed } = journal;
  const whenFound = journal.entry('expired', position);
  if (whenFound.read() === undefined) await whenFound.write(timesFailed);
  return (whenFound.read() ?? timesFailed) < timesFailed;
}

/** Requests the owner's approval for a guarded action. Returns the arguments that were approved, or throws. */
export async function requestApproval(sender: Sender, position: string, what: Question): Promise<Json | undefined> {
  const { runtime, claim } = sender.attempt;
  const channel = findChannel(runtime, claim.request.channel);
  const to: Asked = {
    channel,
    address: channel.defaultAddress ?? claim.request.address,
    kind: 'guard',
    isDefault: true,
  };
  const { decision, question } = await ask(sender, positions.guard(position), what, to);
  if (decision.status === 'approved') return question.arguments;
  const reason = decision.status === 'denied' ? 'The owner denied this' : 'The request for approval expired';
  throw new NotApprovedError(`${reason}, so it was not done.`);
}

/** An approval covers what the owner saw, and nothing else. */
export function checkUnchanged(approved: unknown, now: unknown): void {
  if (JSON.stringify(approved) === JSON.stringify(now)) return;
  throw new ValidationError(
    'What the owner approved differs from what the replayed run asks. The code before an approval must give the same result each time.',
  );
}
