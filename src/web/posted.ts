import type { Attachment } from 'chat';
import { z } from 'zod';
import { checkOptions } from './public.js';
import { Refusal } from './refusal.js';

// Reads the AI SDK's `UIMessage` that a page posts.

const ID_RULE = 'expected 1 to 256 characters, and no control character';
export const idSchema = z.string(ID_RULE).regex(/^\P{Cc}{1,256}$/u, ID_RULE);

const MOST_FILES = 10;
const DATA_URL = /^data:[^,]{0,255};base64,/i;
const list = (most: number) =>
  z.custom<unknown[]>((value) => Array.isArray(value) && value.length <= most, `expected a list of at most ${most}`);
const name = z.string().max(255).optional();
const clickSchema = z.object({ messageId: idSchema, id: z.string(), value: z.string().optional() });
const partSchema = z.discriminatedUnion(
  'type',
  [
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({
      type: z.literal('file'),
      url: z.string().regex(DATA_URL, 'expected a data URL in base64, since no other URL is fetched'),
      filename: name,
      mediaType: name,
    }),
    z.object({ type: z.literal('data-click'), data: clickSchema }),
    z.object({ type: z.literal('data-file'), data: z.object({ name: z.string().optional() }) }),
  ],
  'expected a part of the type text, file or data-click',
);
const postSchema = z.object({ id: idSchema, messages: list(100_000) });
const messageSchema = z.object({ id: idSchema, parts: list(100).pipe(z.array(partSchema)) });
const utf8 = new TextDecoder('utf-8', { fatal: true });

export interface Posted {
  chatId: string;
  id: string;
  text: string;
  attachments: Attachment[];
  click?: z.output<typeof clickSchema>;
  /** A loaded message's files come back without their bytes. If it has no words either, this stands for it. */
  standIn?: string;
  /** `edit` if the page has put it in the place of a message with the same id. */
  intent: 'send' | 'edit' | 'regenerate';
}

/** The last user message of a POST. The rest is history, which a client can make up. */
export function readPosted(body: Uint8Array, limits: { maxMessageChars: number; maxFileBytes: number }): Posted {
  const json = parse(body);
  checkOptions('The body', postSchema, json, Refusal);
  const { id: chatId, messages, trigger, messageId } = json as z.output<typeof postSchema> & Record<string, unknown>;
  const last = messages.findLast((message) => Object(message).role === 'user');
  if (!last) throw new Refusal('The body has no message with the role "user".');
  checkOptions('The last user message', messageSchema, last, Refusal);

  const { id, parts } = last as z.output<typeof messageSchema>;
  const text = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
  const files = parts.filter((part) => part.type === 'file');
  const click = parts.find((part) => part.type === 'data-click')?.data;
  const loaded = parts.find((part) => part.type === 'data-file');
  const standIn = loaded && !text.trim() ? `[File: ${loaded.data.name?.slice(0, 255) ?? ''}]` : undefined;
  if (click && parts.length > 1) throw new Refusal('A click has to be the only part of its message.');
  if (!(text.trim() || files.length > 0 || click || standIn)) throw new Refusal('The message has no text and no file.');

  const { maxMessageChars, maxFileBytes } = limits;
  if (text.length > maxMessageChars) throw Refusal.of(413, `The message is above ${maxMessageChars} characters.`);
  if (files.length > MOST_FILES) throw Refusal.of(413, `The message has more than ${MOST_FILES} files.`);
  const attachments = files.map(toAttachment);
  if (attachments.reduce((sum, { size }) => sum + size, 0) > maxFileBytes) {
    throw Refusal.of(413, `The message's files are above ${maxFileBytes} bytes in all.`);
  }
  const intent = trigger === 'regenerate-message' ? 'regenerate' : messageId === id ? 'edit' : 'send';
  return { chatId, id, text, attachments, click, standIn, intent };
}

function parse(body: Uint8Array): unknown {
  try {
    return JSON.parse(utf8.decode(body));
  } catch {
    // The parser's error would quote the input.
    throw new Refusal('The body is not JSON in UTF-8.');
  }
}

function toAttachment({ url, filename, mediaType }: { url: string; filename?: string; mediaType?: string }) {
  const base64 = url.replace(DATA_URL, '');
  const data = Buffer.from(base64, 'base64');
  // Decoding passes over what is no base64, which would leave a damaged file.
  if (data.length !== Buffer.byteLength(base64, 'base64')) throw new Refusal("A file's data URL is not valid base64.");
  const mimeType = mediaType?.toLowerCase();
  const type = (['image', 'video', 'audio'] as const).find((kind) => mimeType?.startsWith(`${kind}/`)) ?? 'file';
  return { type, name: filename, mimeType, size: data.length, data } as const;
}
