import { ValidationError } from '../../../core/errors.js';
import { checkOptions } from '../../../core/options.js';
import { type Answer, questionSchema, type SenderQuestion } from '../../../core/question.js';
import type { ApprovalRecord } from '../../stores/approvals.js';
import { takeOnTaint } from '../attempt/chat-actions.js';
import { answerSchema, type GivenAnswer } from '../attempt/journal.js';
import { positions } from '../attempt/positions.js';
import type { Scope } from '../attempt/scope.js';
import { clip } from '../attempt/timeline.js';
import { DamagedError } from '../damage.js';
import { approvalIdOf } from '../identifiers.js';
import { findChannel } from '../runtime.js';
import { closeNotice, sendNotice } from './notices.js';
import { asksAgain, storeApproval } from './request.js';
import type { Asked } from './routing.js';
import { withOptions } from './wording.js';

/** `context.ask`. With no answer yet, the attempt ends here. */
export function askSender(scope: Scope, asking: SenderQuestion): Promise<Answer | undefined> {
  return scope.ask(async (position) => {
    checkOptions('ask', questionSchema, asking, ValidationError);
    const { claim, isAnswer, stepEffects } = scope.attempt;
    if (claim.request.triggered) {
      throw new ValidationError('ask: a trigger or a reminder has no sender to ask. Use reply() instead.');
    }
    if (isAnswer && scope.effects === stepEffects) {
      // Its own answer would pass the same step, and so on without end.
      throw new ValidationError(
        'ask: this message answers a question. A step has to pass it on if ctx.isAnswer is set.',
      );
    }
    return await askAt(scope, position, asking);
  });
}

async function askAt(scope: Scope, position: string, asking: SenderQuestion): Promise<Answer | undefined> {
  const { attempt } = scope;
  const { runtime, claim, timeline } = attempt;
  const to: Asked = {
    channel: findChannel(runtime, claim.request.channel),
    address: claim.request.address,
    kind: 'question',
  };
  const id = approvalIdOf(position);
  const asked = await storeApproval(attempt, id, { ...asking, options: asking.options?.slice() }, to);
  const { decision, question } = asked;
  if (!decision) await post(scope, position, asked, to);
  if (attempt.messages.isInChat(position)) {
    timeline.noteOnce({ type: 'question', text: clip(question.body) }, `asked:${id}`);
    scope.said(position, { body: withOptions(question) });
    if (!decision) return attempt.waitFor(asked);
  }
  if (!decision) {
    // An outbound step has dropped it, so nobody can answer.
    await runtime.store.decide(id, { status: 'expired', at: runtime.clock.now() });
    return undefined;
  }

  const { at, option, runId, withdrawn } = decision;
  const status = withdrawn ? 'withdrawn' : decision.status === 'expired' ? 'expired' : 'answered';
  timeline.noteOnce({ type: 'answer', status, option, runId }, `decided:${id}`, at);
  await closeNotice(scope, position, asked, decision, to);
  if (await asksAgain(attempt, position, decision)) return askAt(scope, positions.askedAgain(position), asking);
  if (status !== 'answered') return undefined;
  if (wordsOf(question) !== wordsOf(asking)) {
    throw new ValidationError(
      'ask: the question that was answered differs from what the replayed run asks. Put the code that writes it in once().',
    );
  }
  return take(scope, id);
}

const wordsOf = ({ body, options = [] }: SenderQuestion) =>
  JSON.stringify([body, options.map(({ id, label }) => [id, label])]);

async function post(scope: Scope, position: string, asked: ApprovalRecord, to: Asked): Promise<void> {
  try {
    // What the work owes has to arrive first, and must not wait for the answer.
    if (scope.outbox?.failure) throw scope.outbox.failure.cause;
    await sendNotice(scope, position, asked, to);
  } catch (error) {
    // A model is told only of what it can put right, such as a text that is too long.
    if (!(error instanceof ValidationError)) scope.attempt.noticeFailure = error;
    throw error;
  }
}

/** Makes an answer a part of the run that has asked. */
async function take(scope: Scope, id: string): Promise<Answer> {
  const { attempt, workUnderWay } = scope;
  const entry = attempt.journal.entry('answer', id);
  if (!entry.read()) {
    const late = await attempt.runtime.store.readAnswer(attempt.claim, id);
    if (!answerSchema.safeParse(late).success) throw new DamagedError('journal');
    await entry.write(late as GivenAnswer);
  }
  const { answer, taint } = entry.read() as GivenAnswer;
  // Other code passes here on each replay, and what it did before the question stays untainted.
  if (workUnderWay.length > 0) await takeOnTaint(attempt, taint);
  attempt.addTaint(taint);
  scope.said(id, { body: '' });
  return structuredClone(answer);
}
