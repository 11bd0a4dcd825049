import { hash } from 'node:crypto';
import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import { checkOptions } from '../../../core/options.js';
import {
  type Content,
  type Extras,
  type OutgoingFile,
  type Prose,
  richSchema,
  type Shown,
} from '../../../core/outgoing.js';
import { lookupKey } from '../../stores/encoding.js';
import type { Described, Visible } from '../../stores/messages.js';

/** `Content` as an object. */
export type FullContent = Exclude<Content, string | AsyncIterable<string>>;
/** Content whose body has been read to its end. */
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

/** Reads a body to its end. From its first word on, `onText` gets the text so far, and may throw to end the reading. */
export async function collect(content: FullContent, onText?: (text: string) => void): Promise<WholeContent> {
  if (typeof content.body === 'string') return content as WholeContent;
  let body = '';
  let hasWords = false;
  for await (const chunk of content.body) {
    if (typeof chunk !== 'string') throw new ValidationError('A streamed body has to yield strings.');
    body += chunk;
    // Only the chunk is searched: a search of the text so far would copy it each time.
    hasWords ||= /\S/.test(chunk);
    if (hasWords) onText?.(body);
  }
  return { ...content, body };
}

export function describe({ title, body, format, buttons, files }: WholeContent): Described {
  const described = files?.map((file) => ({ name: file.name, size: file.data.length, sha256: digestOf(file) }));
  return { title, body, format, buttons: buttons?.map((button) => ({ ...button })), files: described };
}

/** What a transcript keeps of a message that a chat shows. `earlierPosts` are files that an earlier attempt has uploaded. */
export function toVisible(shown: Shown, earlierPosts: Visible['otherPosts'] = []): Visible {
  return {
    text: shown.text,
    format: shown.format,
    files: unlessEmpty(shown.files),
    buttons: unlessEmpty(shown.buttons),
    messageId: shown.isServed && shown.buttons.length > 0 ? shown.postId : undefined,
    otherPosts: unlessEmpty([...new Set([...earlierPosts, ...shown.otherIds.map(lookupKey)])]),
  };
}

export const unlessEmpty = <T>(list: T[] | undefined) => (list?.length ? list : undefined);

export function digestOf({ data }: OutgoingFile): string {
  return hash('sha256', data);
}

export function isSame(earlier: Described, content: WholeContent): boolean {
  const comparable = ({ title, body, format, buttons, files }: Described) =>
    JSON.stringify([title, body, format, buttons, files?.map(({ name, sha256 }) => [name, sha256])]);
  return comparable(earlier) === comparable(describe(content));
}
