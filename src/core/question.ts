import { z } from 'zod';
import type { ChatPayload } from './messages.js';
import { countSchema, idSchema } from './options.js';
import type { Button } from './outgoing.js';

/** A question to the sender of a run's message. It has at most 100 options. `expiresInMs` is a day by default, and at most a year. */
export interface SenderQuestion {
  body: string;
  options?: readonly Choice[];
  expiresInMs?: number;
}
type Choice = { id: string; label: string };

export interface Answer extends Pick<ChatPayload['message'], 'attachments'> {
  /** What the sender wrote, or the label that they clicked. */
  text: string;
  /** The id of the option that they chose, if they chose one. */
  option?: string;
}

const BUTTON_ID = /^chatlane\?([0-9a-f]{32}):(\d\d?)$/;
const MOST_OPTIONS = 100;
/** Invisible characters, an emoji's keycap, and the dot that is left when a Turkish İ is put in lower case. */
const INVISIBLE = /\p{Default_Ignorable_Code_Point}|\u20e3|\u0307/gu;
/** Not all punctuation, since `C#` is not `C`. */
const OPENING = /^[\p{Ps}\p{Quotation_Mark}¡¿ ]+/u;
const ENDING = /[\p{Terminal_Punctuation}\p{Pe}\p{Quotation_Mark} ]/u;
const DIGIT = /\p{Nd}/u;

export const expirySchema = countSchema.max(365 * 24 * 60 * 60 * 1000).optional();
const words = z.string().regex(/\S/, 'expected some text');
const differIn = (field: keyof Choice) => (options: Choice[]) =>
  new Set(options.map((option) => asTyped(option[field]))).size === options.length;
export const questionSchema = z.strictObject({
  body: words,
  options: z
    .array(z.strictObject({ id: idSchema, label: words }))
    .max(MOST_OPTIONS)
    .refine(differIn('id'), 'expected ids that differ in more than case and punctuation')
    .refine(differIn('label'), 'expected labels that differ in more than case and punctuation')
    .optional(),
  expiresInMs: expirySchema,
});

/** A button names its option by index, so that each id stays within Telegram's 64 bytes. */
export function questionButtons(questionId: string, options: readonly Choice[]): Button[] {
  return options.map(({ label }, index) => ({ id: `chatlane?${questionId}:${index}`, label }));
}

export function readQuestionButton(id: string): { questionId: string; option: number } | undefined {
  const [, questionId, option] = BUTTON_ID.exec(id) ?? [];
  return questionId ? { questionId, option: Number(option) } : undefined;
}

/** The option that a text names. A label comes first, since people read it, and an id last, since they never see it. */
export function findOption(options: readonly Choice[] = [], text: string): Choice | undefined {
  const said = asTyped(text);
  return (
    options.find(({ label }) => asTyped(label) === said) ??
    options.find((_, index) => `${index + 1}` === said) ??
    options.find(({ label }, index) => asTyped(`${index + 1}. ${label}`) === said) ??
    options.find(({ id }) => asTyped(id) === said)
  );
}

/** The same for all the ways in which people type a text. */
export function asTyped(text: string): string {
  const folded = text.normalize('NFKC').toUpperCase().toLowerCase().replace(INVISIBLE, '');
  const plain = folded
    .replace(/\s+/g, ' ')
    .replaceAll('’', "'")
    .replace(/\p{Nd}/gu, asciiDigit)
    .trim();
  let end = plain.length;
  while (ENDING.test(plain.charAt(end - 1))) end--;
  return plain.slice(0, end).replace(OPENING, '') || plain;
}

/** Unicode has each script's digits in a row, from 0 to 9. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let value = 0;
  while (DIGIT.test(String.fromCodePoint(code - value - 1))) value++;
  return `${value % 10}`;
}
