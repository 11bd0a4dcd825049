import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import { checkOptions } from '../../../core/options.js';
import { type Content, type Extras, type Prose, richSchema } from '../../../core/outgoing.js';

/** `Content` in its one long form. */
export type FullContent = Exclude<Content, string | AsyncIterable<string>>;
/** The same, once all of its text is there. */
export type WholeContent = Prose & Extras;

const isStream = (value: unknown): value is AsyncIterable<string> => Symbol.asyncIterator in Object(value);
const contentSchema = richSchema.extend({
  body: z.custom(
    (body) => typeof body === 'string' || isStream(body),
    'expected a text, or an async iterable of texts',
  ),
});

export function readContent(caller: string, content: Content): FullContent {
  if (typeof content === 'string' || isStream(content)) return { body: content };
  checkOptions(caller, contentSchema, content, ValidationError);
  const { slot: _, ...known } = content as FullContent & { slot?: string };
  return known;
}

/** Reads a body to its end. `onText` gets the text so far after each chunk, and may throw to end the reading. */
export async function collect(content: FullContent, onText?: (text: string) => void): Promise<WholeContent> {
  if (typeof content.body === 'string') return content as WholeContent;
  let body = '';
  for await (const chunk of content.body) {
    if (typeof chunk !== 'string') throw new ValidationError('A streamed body has to yield strings.');
    body += chunk;
    onText?.(body);
  }
  return { ...content, body };
}
