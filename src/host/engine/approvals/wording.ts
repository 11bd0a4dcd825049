import { decodeAddress } from '../../../core/address.js';
import { type Replacement, replacementsIn } from '../../../core/approval-texts.js';
import type { Json } from '../../../core/messages.js';
import { type ChannelMessage, type Prose, paragraphs } from '../../../core/outgoing.js';
import { questionButtons } from '../../../core/question.js';
import type { Meta } from '../../../core/run.js';
import type { ApprovalRecord, Decision, Question } from '../../stores/approvals.js';
import type { Destination } from '../replies/send.js';
import type { Runtime } from '../runtime.js';

const NAME_MAX_CHARS = 64;
const EXPIRED = 'Expired with no answer.';

/** A chat that is told of an approval, with the `meta` of the run that asks. */
export type Audience = Destination & Pick<Runtime, 'report'> & { meta?: Meta };

export function replacementsFor({ channel, address, meta, report }: Audience): Replacement {
  return replacementsIn({ target: decodeAddress(address, Infinity), meta, report }, channel.texts);
}

/** An approval as a message, in the channel's words. With a `decision`, it says what became of it. */
export function toNotice(key: string, approval: ApprovalRecord, to: Audience, decision?: Decision): ChannelMessage {
  const { id: approvalId, author, question } = approval;
  const { options, tool, arguments: input } = question;
  const replaced = replacementsFor(to);
  if (approval.isQuestion) return { kind: 'message', key, ...questionOf(approval, to, replaced, decision) };
  return {
    kind: 'approval',
    key,
    approvalId,
    ...proseOf(approval, replaced),
    options,
    expiresAt: new Date(approval.expiresAt),
    ...(to.channel.hasApprovers && { details: { from: author, tool, arguments: input } as Json }),
    ...(decision && { verdict: verdictOf(approval, decision, replaced) }),
  };
}

/** A question to the sender has buttons where they fit, and otherwise numbered lines. */
function questionOf({ id, question }: ApprovalRecord, to: Audience, replaced: Replacement, decision?: Decision) {
  const { body, options = [] } = question;
  if (decision) return { body: paragraphs(body, outcomeOf(question, decision, replaced)) };
  const buttons = questionButtons(id, options);
  const fits = buttons.length > 0 && to.channel.takesButtons(to.address, body, buttons);
  return fits ? { body, buttons } : { body: withOptions(question, replaced) };
}

export function withOptions({ body, options = [] }: Question, replaced?: Replacement): string {
  const lines = options.map((option, index) => {
    const [number, label] = [index + 1, option.label.replace(/\s+/g, ' ')];
    return replaced?.('numberedOption', { number, label }) ?? `${number}. ${label}`;
  });
  return paragraphs(body, lines.join('\n'));
}

function outcomeOf({ options }: Question, decision: Decision, replaced: Replacement): string {
  if (decision.withdrawn) return replaced('withdrawn', {}) ?? 'Withdrawn.';
  if (decision.status === 'expired') return replaced('expired', {}) ?? EXPIRED;
  const option = options?.find(({ id }) => id === decision.option)?.label;
  return replaced('answered', { option }) ?? (option ? `Answered: ${option}` : 'Answered.');
}

/** A guarded action's question is stored in English, for the console. */
function proseOf(
  { agent, question: { title, body, tool, arguments: input } }: ApprovalRecord,
  replaced: Replacement,
): Prose {
  const isAgentsOwn = tool === undefined && input === undefined;
  if (isAgentsOwn) return { title, body };
  return {
    title: replaced('approvalTitle', { agent }) ?? title,
    body: (tool === undefined ? replaced('wantsToWrite', { agent }) : replaced('wantsTool', { agent, tool })) ?? body,
  };
}

function verdictOf({ question }: ApprovalRecord, decision: Decision, replaced: Replacement): string {
  if (decision.withdrawn) return replaced('withdrawn', {}) ?? 'Withdrawn, since the request was cancelled.';
  if (decision.status === 'expired') return replaced('expired', {}) ?? EXPIRED;
  const by =
    decision.by &&
    Array.from(decision.by.name ?? decision.by.id)
      .slice(0, NAME_MAX_CHARS)
      .join('');
  const who = by ?? 'the owner';
  if (decision.status === 'denied') return replaced('denied', { by }) ?? `Denied by ${who}.`;
  const option = question.options?.find(({ id }) => id === decision.option)?.label;
  return replaced('approved', { by, option }) ?? `Approved by ${who}${option ? `: ${option}` : ''}.`;
}
