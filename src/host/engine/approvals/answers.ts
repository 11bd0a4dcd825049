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

/** Gives the message to the run that asks. False if a click, its expiry or a cancellation has closed the question first. */
export async function answerByMessage(call: AgentCall, asked: ApprovalRecord, isForModel: boolean): Promise<boolean> {
  const { attempt, ctx } = call;
  const { store, clock } = attempt.runtime;
  const { adapter, message } = ctx.input;
  const text = textAsLeft(call, isForModel);
  const unaddressed = (said: string) =>
    (ctx.addressing?.botMentions ?? []).reduce((rest, mention) => rest.replaceAll(mention, ' '), said);
  // A step may have added to the prompt, such as the time.
  const option = [text, message.text].flatMap((said) => findOption(asked.question.options, unaddressed(said)) ?? [])[0]
    ?.id;
  const attachments = message.attachments?.length ? message.attachments : undefined;
  const given: GivenAnswer = {
    answer: { text, option, attachments },
    prompt: ctx.prompt,
    taint: [...ctx.taint],
    hasMore: Boolean(attachments ?? message.forwarded ?? message.missingFiles),
  };
  return store.answer(asked, { status: 'approved', option, runId: ctx.runId, at: clock.now() }, adapter, given);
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
