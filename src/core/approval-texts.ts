import { z } from 'zod';
import { type Text, type TextContext, textSchema, writeText } from './text.js';

/** What the texts that `render` writes are about. */
interface NoticeFacts {
  from: { id: string; name?: string };
  expires: { at: Date };
  /** The link follows these two. */
  approveOrDeny: object;
  chooseOrDeny: object;
  approveButton: object;
  denyButton: object;
}

/** The engine writes the others. `by` is an approver's name, and is missing if the owner decided. */
interface Facts extends NoticeFacts {
  approvalTitle: { agent: string };
  wantsTool: { agent: string; tool: string };
  wantsToWrite: { agent: string };
  approved: { by?: string; option?: string };
  denied: { by?: string };
  expired: object;
  withdrawn: object;
  /** Tells the sender that a notice is not in their chat. It has a default with `privateNotices`, or if there is no notice. */
  awaitingApproval: { agent: string; tool?: string };
  /** These two are for a question to the sender, as are `expired` and `withdrawn`. `option` is a label. */
  answered: { option?: string };
  numberedOption: { number: number; label: string };
}

/** Replacements for the words of an approval or a question in a chat. */
export type ApprovalTexts = { [Name in keyof Facts]?: Text<Facts[Name]> };
export type NoticeTexts = Pick<ApprovalTexts, keyof NoticeFacts>;

const text = textSchema.optional();
export const noticeTextsSchema = z.strictObject({
  from: text,
  expires: text,
  approveOrDeny: text,
  chooseOrDeny: text,
  approveButton: text,
  denyButton: text,
});
export const approvalTextsSchema = noticeTextsSchema.extend({
  approvalTitle: text,
  wantsTool: text,
  wantsToWrite: text,
  approved: text,
  denied: text,
  expired: text,
  withdrawn: text,
  awaitingApproval: text,
  answered: text,
  numberedOption: text,
});

export function pickNoticeTexts(texts: ApprovalTexts = {}): NoticeTexts {
  return Object.fromEntries(Object.entries(texts).filter(([name]) => name in noticeTextsSchema.shape));
}

/** Writes the text of that name. It returns nothing where the default is to be used. */
export type Replacement = <Name extends keyof Facts>(name: Name, facts: Facts[Name]) => string | undefined;

export function replacementsIn(ctx: TextContext, texts: ApprovalTexts = {}): Replacement {
  return (name, facts) => writeText<typeof facts>(`texts.${name}`, texts[name], ctx, facts);
}
