import { z } from 'zod';
import type { Json } from './messages.js';

/** The words of a message or a question. */
export interface Prose {
  title?: string;
  body: string;
}

/** What the ids of an approval's buttons begin with. No other button may have such an id. */
export const APPROVAL_BUTTON = 'chatlane:';

export type Button = { id: string; label: string; value?: string } | { url: string; label: string };

export interface OutgoingFile {
  name: string;
  data: Uint8Array;
  mimeType?: string;
}

/** What a message can have besides its text. */
export interface Extras {
  /** Default `text`. */
  format?: 'text' | 'markdown';
  files?: OutgoingFile[];
  buttons?: Button[];
}

/** What a run sends. A body that comes in chunks is shown as it comes. */
export type Content =
  string | AsyncIterable<string> | (Extras & { title?: string; body: string | AsyncIterable<string> });

/**
 * Where a message is, as plain JSON. `ids` are the platform's, one for each part of its text.
 * A message that a later attempt will deliver has none yet, and `owed` lets an edit find it.
 */
export type Receipt = { channel: string; address: string; ids: string[]; owed?: string };

export interface ApprovalOption {
  id: string;
  label: string;
  /** Shown to the owner, never in the chat. */
  detail?: string;
}

/** A message to send, or with `replaces` an edit. `key` is the same on every retry; `slot` is ignored. */
export type ChannelMessage = Prose &
  Extras & { key: string; slot?: string; replaces?: Receipt } & (
    | { kind: 'message' }
    | {
        kind: 'approval';
        approvalId: string;
        expiresAt: Date;
        options?: ApprovalOption[];
        /** Who asks, and for what. Only on a channel with `approvers`. */
        details?: Json;
        /** Who decided what, once the notice is edited to say so. */
        verdict?: string;
      }
  );

/** The keys of the posts that have arrived. A `Set` will do. */
export interface SentKeys {
  has(key: string): boolean | Promise<boolean>;
  add(key: string): unknown;
}

/** One posted message of a reply. `send` and `key` say what wrote it, and `digest` what it shows, if known. */
export type PostedPart = { id: string; send?: string; key?: string; digest?: string };

/** @internal The messages that show one reply. They are kept between sends, so that the next send edits them. */
export interface PostedParts {
  /** The same for every version of the reply. */
  readonly key: string;
  readonly parts: PostedPart[];
  /** Whether they show a stream's text so far, which must not stay if a step drops the final text. */
  readonly provisional?: boolean;
  /** The platform's key of a stream's post that got no answer, and so may show with no id on record. */
  unanswered?: string;
  save(): Promise<void>;
}

/** What a send has put in a chat, after the outbound steps. */
export interface Shown extends Pick<Extras, 'format'> {
  /** The same for each version of a message that is edited in place. */
  key: string;
  /** The platform's id of its first part, and of the first part of the message that it has replaced. */
  postId?: string;
  replaces?: string;
  /** The platform's ids of its later parts, and of the files that this send has uploaded. */
  otherIds: string[];
  text: string;
  files: { name: string; mimeType?: string; size: number }[];
  buttons: Button[];
  /** Set if people read the chat from its transcript, so that the message arrives only by being stored there. */
  isServed?: boolean;
}

const wordsSchema = z.string().regex(/\S/, 'expected some text');
const buttonSchema = z.union(
  [
    z.strictObject({
      id: z
        .string()
        .min(1)
        .refine((id) => !id.startsWith(APPROVAL_BUTTON), `"${APPROVAL_BUTTON}" is reserved`),
      label: wordsSchema,
      value: z.string().optional(),
    }),
    z.strictObject({ url: z.url({ protocol: /^https?$/ }), label: wordsSchema }),
  ],
  'expected { id, label, value? } or { url, label }, with a URL of http or https',
);
const fileSchema = z.strictObject({
  name: z.string().regex(/^[^\p{Cc}/\\]{1,255}$/u, 'expected a file name of up to 255 characters, with no folder'),
  data: z.instanceof(Uint8Array).refine(({ length }) => length > 0, 'expected at least one byte'),
  mimeType: z
    .string()
    .regex(/^[\w.+-]+\/[\w.+-]+(;[ -~]*)?$/, 'expected a type such as text/csv')
    .optional(),
});

export const receiptSchema = z.object({ channel: z.string(), address: z.string(), ids: z.array(z.string().min(1)) });
export const proseSchema = z.strictObject({ title: z.string().optional(), body: z.string() });
export const richSchema = proseSchema.extend({
  format: z.enum(['text', 'markdown']).optional(),
  files: z.array(fileSchema).optional(),
  buttons: z.array(buttonSchema).optional(),
  slot: z.string().optional(),
});

const keyed = richSchema
  .extend({ key: z.string().min(1), slot: z.unknown().optional(), replaces: receiptSchema.optional() })
  .loose();
export const messageSchema = z.discriminatedUnion('kind', [
  keyed.extend({ kind: z.literal('message') }),
  keyed.extend({
    kind: z.literal('approval'),
    approvalId: z.string().min(1),
    expiresAt: z.date(),
    options: z.array(z.object({ id: z.string(), label: z.string() })).optional(),
  }),
]);

/** Joins the parts that are not empty with blank lines: a title and its body, say. */
export function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
