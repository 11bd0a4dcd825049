import { z } from 'zod';

/** The words of a message or a question. */
export interface Prose {
  title?: string;
  body: string;
}

export interface ApprovalOption {
  id: string;
  label: string;
  /** Shown to the owner, never in the chat. */
  detail?: string;
}

/** Something to send. `key` is the same on every retry; `slot` is ignored. */
export type ChannelMessage = Prose & { key: string; slot?: string } & (
    | { kind: 'message' }
    | { kind: 'approval'; approvalId: string; expiresAt: Date; options?: ApprovalOption[] }
  );

/** The keys of the posts that have arrived. A `Set` will do. */
export interface SentKeys {
  has(key: string): boolean | Promise<boolean>;
  add(key: string): unknown;
}

export const proseSchema = z.strictObject({ title: z.string().optional(), body: z.string() });

const keyed = proseSchema.extend({ key: z.string().min(1) }).loose();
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
