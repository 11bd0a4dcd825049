import { Message } from 'chat';
import type { Followed } from './follow.js';
import { type Accepted, buttonOf } from './messages.js';
import type { Posted } from './posted.js';
import type { ServeContext } from './public.js';
import { Refusal } from './refusal.js';

export type User = { id: string; name?: string | null };

/** What to stream for a request. `startsWork` is false for one that only asks for a stored answer again. */
export type Streamed = Followed & { needsReload?: boolean; startsWork?: boolean; messageId?: string };

/** Stores a posted message or click, or retries its failed run. */
export async function take(posted: Posted, user: User, threadId: string, context: ServeContext): Promise<Streamed> {
  const asker = posted.click && (await checkClick(posted, posted.click, threadId, context));
  const accepted = await context.accept(toMessage(posted, user, threadId), posted.click);
  const { status, reason, runs, sent } = accepted;
  if (status === 'failed') throw Refusal.of(503, 'The message could not be stored. Send it again.');
  const followed = { threadId, runIds: runs.map(({ runId }) => runId), sent, isRefused: status === 'refused' };

  // A click that answers a question starts no run, and the one that asked goes on. Sent again, it decides nothing.
  if (reason === 'decided' || reason === 'nothing to decide')
    return { ...followed, ...asker, needsReload: true, startsWork: true };
  const stored = runs.find(({ deduplicated }) => deduplicated);
  if (!stored) return { ...followed, startsWork: true };

  if (isEdited(posted, accepted, (await context.progress(stored.runId))?.text)) {
    throw Refusal.of(409, 'A stored message cannot be edited. Send a new one.');
  }
  const retries = posted.intent === 'regenerate' ? await Promise.all(followed.runIds.map(context.retry)) : [];
  const startsWork = retries.includes('retried');
  if (!startsWork && retries.includes('refused')) {
    throw Refusal.of(409, 'That message cannot be tried again from here. Send a new one.');
  }
  return { ...followed, startsWork, needsReload: posted.intent === 'edit' };
}

/** Anyone can post any click, so it has to be on a button that this chat has now, unless it is stored already. Returns the run that sent the button. */
async function checkClick(
  { id }: Posted,
  click: NonNullable<Posted['click']>,
  threadId: string,
  context: ServeContext,
) {
  const entry = await context.find(threadId, click.messageId);
  if (buttonOf(entry, click)) {
    const { sent = [] } = (entry?.runId && (await context.progress(entry.runId))) || {};
    // An approval's notice may be from another chat's run, whose words are not for this page.
    const isOwn = sent.some(({ messageId }) => messageId === click.messageId);
    return isOwn && entry?.runId ? { runIds: [entry.runId], known: new Set(sent.map(({ id }) => id)) } : undefined;
  }
  const stored = (await context.transcript(threadId)).find(({ messageId }) => messageId === id)?.interaction;
  if (stored?.type === 'action' && stored.id === click.id && stored.value === click.value) return undefined;
  throw Refusal.of(409, 'That button is no longer there.');
}

/** A step that rewrites words may do so differently each time. Then only the page can tell that it has edited them. */
function isEdited({ text, click, standIn, intent }: Posted, accepted: Accepted, stored = text): boolean {
  if (click || standIn || text === stored || accepted.text === stored) return false;
  return accepted.text === text || intent === 'edit';
}

function toMessage({ chatId, id, attachments, ...words }: Posted, { id: userId, name }: User, threadId: string) {
  const text = words.standIn ?? words.text;
  return new Message({
    id,
    threadId,
    text,
    formatted: { type: 'root', children: [{ type: 'paragraph', children: [{ type: 'text', value: text }] }] },
    raw: { chatId },
    author: { userId, userName: name ?? '', fullName: name ?? '', isBot: false, isMe: false },
    metadata: { dateSent: new Date(), edited: false },
    attachments,
  });
}
