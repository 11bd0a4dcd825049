import { ChatError, ValidationError } from '../../../core/errors.js';
import type { Json } from '../../../core/messages.js';
import type { ApprovalRecord, Decision, Question } from '../../stores/store.js';
import type { Attempt } from '../attempt/attempt.js';
import { clip } from '../attempt/timeline.js';
import { approvalIdOf } from '../identifiers.js';
import { triesOf } from '../queue/retry-policy.js';
import { type Destination, findChannel, type Sender } from '../replies/reply.js';
import { persistently } from '../runtime.js';
import { closeNotice, sendNotice } from './notices.js';

const DEFAULT_EXPIRY_MS = 24 * 60 * 60 * 1000;

/** The owner said no, or said nothing in time. */
export class NotApprovedError extends ValidationError {}

/** The answer to a question, and the question as it was first put. While there is none, the attempt ends here. */
export async function ask(
  sender: Sender,
  key: string,
  asking: Question & { expiresInMs?: number },
  destination: Destination,
): Promise<{ decision: Decision; question: Question }> {
  const { attempt } = sender;
  const { expiresInMs = DEFAULT_EXPIRY_MS, ...question } = asking;
  const { claim, runtime } = attempt;
  const { store, clock } = runtime;
  const { agent, channel, address, input } = claim.request;
  const id = approvalIdOf(key);

  const approval = await persistently(runtime, async () => {
    const expiresAt = clock.now() + expiresInMs;
    await store.addApproval({
      id,
      runId: claim.id,
      askedAt: clock.now(),
      expiresAt,
      agent,
      channel,
      address,
      author: input.message.author,
      question,
    });
    const stored = (await store.getApproval(id)) as ApprovalRecord;
    if (stored.decision || stored.expiresAt > clock.now()) return stored;
    // Expiry is a decision like any other, so that it cannot cross with a late click.
    await store.decide(id, { status: 'expired', at: clock.now() });
    return (await store.getApproval(id)) as ApprovalRecord;
  });
  attempt.note({ type: 'approval', approvalId: id, text: clip(approval.question.body) }, `asked:${id}`);
  if (approval.decision) {
    const { at = clock.now(), ...decision } = approval.decision;
    attempt.timeline.note({ type: 'decision', approvalId: id, ...decision }, at, `decided:${id}`);
  }
  await closeNotice(sender, key, approval, destination);
  if (approval.decision?.status === 'expired' && (await expiredBeforeRetry(attempt, key))) {
    return ask(sender, `${key}:again`, asking, destination);
  }
  if (approval.decision) return { decision: approval.decision, question: approval.question };

  try {
    await sendNotice(sender, key, approval, destination);
  } catch (error) {
    if (!(error instanceof ChatError) || attempt.willRetry(error)) throw error;
    attempt.report('waits for an approval whose notice could not be sent. It is on the list of approvals', error);
  }
  return attempt.waitFor(approval);
}

/** Whether the run has failed and been retried since it first found this question expired. */
async function expiredBeforeRetry(attempt: Attempt, key: string): Promise<boolean> {
  const { round } = triesOf(attempt);
  const seenIn = attempt.recall(`expired:${key}`) as number | undefined;
  if (seenIn === undefined) await attempt.record(`expired:${key}`, round);
  return (seenIn ?? round) < round;
}

/** Asks leave for what a tainted run may not do by itself. Returns the arguments that were approved, or throws. */
export async function askLeave(sender: Sender, key: string, what: Question): Promise<Json | undefined> {
  const { channel: name, address } = sender.attempt.claim.request;
  const channel = findChannel(sender.attempt, name);
  const { decision, question } = await ask(sender, `${key}:leave`, what, {
    channel,
    address: channel.defaultAddress ?? address,
  });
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
