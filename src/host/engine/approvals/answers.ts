import type { Clock } from '../../../core/clock.js';
import type { DecisionRequest } from '../../../core/host.js';
import { findOption, readQuestionButton } from '../../../core/question.js';
import type { ConversationMessage } from '../../../core/run.js';
import type { ApprovalRecord } from '../../stores/approvals.js';
import type { Store } from '../../stores/store.js';
import type { AgentCall } from '../attempt/agent-code.js';
import type { Attempt } from '../attempt/attempt.js';
import type { GivenAnswer } from '../attempt/journal.js';
import { userMessage } from '../attempt/prompt.js';
import { isSoundApproval } from '../damage.js';
import { isOnNotice } from './notices.js';

// The two ways in which a sender answers a question: by a click, and by a message.

export async function answerByClick(click: DecisionRequest, store: Store, clock: Clock): Promise<boolean> {
  const button = readQuestionButton(click.buttonId);
  const asked = button && (await store.getApproval(button.questionId));
  if (!asked?.isQuestion || !isSoundApproval(asked) || asked.author.id !== click.by.id) return false;
  const option = asked.question.options?.[button?.option ?? -1];
  if (!option || asked.expiresAt <= clock.now() || !(await isOnNotice(store, click, asked.id))) return false;

  const { id, label } = option;
  const given: GivenAnswer = {
    answer: { text: label, option: id },
    prompt: { role: 'user', content: label },
    taint: [],
  };
  return store.answer(asked, { status: 'approved', option: id, at: clock.now() }, click.adapter, given);
}

/** The open question that a run's message answers. A run whose agent has begun answers none. */
export async function findQuestion({
  claim,
  runtime,
  journal,
  messages,
}: Attempt): Promise<ApprovalRecord | undefined> {
  if (journal.progress > 0 || messages.agentHasSent({ orGuard: true })) return undefined;
  const asked = (await runtime.store.answersIn(claim.request.address)).get(claim.id);
  return asked && isSoundApproval(asked) ? asked : undefined;
}

export const hasAnswered = ({ journal }: Attempt) => journal.entry('answered').read() !== undefined;

/** Puts the run that asked on the timeline of its answer. Returns what the answer is skipped as. */
export function noteAnswered({ journal, timeline }: Attempt): string {
  timeline.noteOnce({ type: 'answered', runId: journal.entry('answered').read() as string }, 'answered');
  return 'answered';
}

/** Gives the message to the run that asks. False if a click, its expiry or a cancellation has closed the question first. */
export async function answerByMessage(call: AgentCall, asked: ApprovalRecord, isForModel: boolean): Promise<boolean> {
  const { attempt, ctx } = call;
  const { store, clock } = attempt.runtime;
  const { prompt, runId, addressing } = ctx;
  const { attachments, missingFiles, forwarded, replyTo, text: typed } = ctx.input.message;
  const text = textAsLeft(call, isForModel);
  const optionIn = (said: string) => {
    const unaddressed = (addressing?.botMentions ?? []).reduce((rest, mention) => rest.replaceAll(mention, ' '), said);
    return findOption(asked.question.options, unaddressed)?.id;
  };
  // A step may have added to the prompt, such as the time.
  const option = optionIn(text) ?? optionIn(typed);
  // A voice note that has become the text is nothing more.
  const hasFiles = attachments && (prompt.files?.length || !text || typeof prompt.content !== 'string');
  const given: GivenAnswer = {
    answer: { text, option, attachments },
    prompt,
    taint: [...ctx.taint],
    hasMore: Boolean(hasFiles || missingFiles || forwarded || (replyTo && !addressing?.repliesToBot)),
  };
  await store.answer(asked, { status: 'approved', option, runId, at: clock.now() }, ctx.input.adapter, given);
  // Read back, since a write whose outcome was lost is made again, and then finds the question closed.
  if ((await store.getApproval(asked.id))?.decision?.runId !== runId) return false;
  await attempt.journal.entry('answered').write(asked.runId);
  return true;
}

/** A step may have changed `prompt`, `input` or both. If both, the one counts that this kind of agent reads. */
function textAsLeft({ attempt: { claim }, ctx }: AgentCall, isForModel: boolean): string {
  const stored = claim.request.conversation?.text ?? claim.request.input.message.text;
  const prompt = textIn(ctx.prompt, userMessage(claim.request).content !== stored);
  const input = ctx.input.message.text;
  if (prompt === stored) return input;
  return isForModel || input === claim.request.input.message.text ? prompt : input;
}

/** `wasJson` if the engine had put the text in JSON, beside its author or its files. */
function textIn({ content }: ConversationMessage, wasJson: boolean): string {
  const texts = typeof content === 'string' ? [content] : content.flatMap((part) => Object(part).text ?? []);
  const unwrapped = texts.map((said: string) => {
    try {
      const { text } = wasJson && JSON.parse(said);
      return typeof text === 'string' ? text : said;
    } catch {
      return said;
    }
  });
  return unwrapped.filter(Boolean).join('\n\n');
}
