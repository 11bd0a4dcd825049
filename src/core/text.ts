import { z } from 'zod';
import { requestError } from './errors.js';
import { checkOptions } from './options.js';
import type { Meta } from './run.js';

/** A sentence for a chat, or a function that writes it. `Facts` are what the sentence is about, such as a name. */
export type Text<Facts = object> = string | ((about: { adapter: string; meta: Readonly<Meta> } & Facts) => string);

type Chat = { adapter: string };
/** The context of any of the three stacks. */
export type TextContext = ({ incoming: Chat } | { input: Chat } | { target: Chat }) & {
  meta?: Readonly<Meta>;
  report(error: Error): void;
};

const hasWords = (text: unknown): text is string => typeof text === 'string' && text.trim() !== '';

export const textSchema = z.custom(
  (text) => hasWords(text) || typeof text === 'function',
  'expected some text, or a function that returns it',
);

/**
 * Checks a `Text`, and returns a function that writes it for a step's context.
 * If the text throws or comes out blank, that is reported under `name`, and `fallback` is used.
 *
 * @example const thanks = textWriter('sayThanks', options.text, 'Thank you.'); // in the step: ctx.reply(thanks(ctx))
 */
export function textWriter(name: string, text: Text | undefined, fallback: string): (ctx: TextContext) => string {
  checkOptions(name, textSchema.optional(), text);
  return (ctx) => writeText(name, text, ctx, {}) ?? fallback;
}

/** Returns nothing if there is no text, or if it fails, which is reported. */
export function writeText<Facts extends object>(
  name: string,
  text: Text<Facts> | undefined,
  ctx: TextContext,
  facts: Facts,
): string | undefined {
  if (typeof text !== 'function') return text;
  const { adapter } = 'incoming' in ctx ? ctx.incoming : 'input' in ctx ? ctx.input : ctx.target;
  try {
    const written: unknown = text({ adapter, meta: ctx.meta ?? {}, ...facts });
    if (hasWords(written)) return written;
    // An async function's rejection would end the process.
    if (written instanceof Promise) written.catch(() => {});
    reportText(ctx, name, 'its function returned no string, or a blank one');
  } catch (cause) {
    reportText(ctx, name, 'its function threw', cause);
  }
  return undefined;
}

export function reportText(ctx: Pick<TextContext, 'report'>, name: string, problem: string, cause?: unknown): void {
  ctx.report(requestError(`${name}: the text was not used, since ${problem}.`, { cause }));
}
