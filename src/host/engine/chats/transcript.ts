import { setImmediate } from 'node:timers/promises';
import { decodeAddress } from '../../../core/address.js';
import type { TranscriptEntry } from '../../../core/chats.js';
import type { Place, PlacedMessage } from '../../stores/messages.js';
import type { RunRecord } from '../../stores/runs.js';
import type { Store } from '../../stores/store.js';
import { isSoundRequest } from '../damage.js';

type Placed = Omit<TranscriptEntry, 'id'> & { place: Place; key?: string; posts?: number[] };

const BATCH = 200;
const SPARE = 10;
export const byPlace = (a: Placed, b: Placed) => a.place[0] - b.place[0] || a.place[1] - b.place[1];
export const ENTRY_ID = /^\d{1,15}-\d{1,15}$/;

/** The latest `limit` entries before the one with the id `after`, oldest first. */
export async function readTranscript(store: Store, address: string, limit: number, after?: string) {
  const before = (after?.split('-').map(Number) ?? [Number.MAX_SAFE_INTEGER, 0]) as Place;
  const sent = await store.messagesAt(address, before, limit);
  const said = await readMessages(store, address, before[0] + Math.sign(before[1]), sent, limit);
  const entries = merge(fromSent(sent, address), said).sort(byPlace).slice(-limit);
  const lost = await store.undeliveredOf(
    decodeAddress(address, Infinity).adapter,
    entries.flatMap(({ posts = [] }) => posts),
  );
  return entries.map((entry) =>
    toEntry(entry.posts?.some((post) => lost.has(post)) ? { ...entry, undelivered: true } : entry),
  );
}

/** A message that has a row got a run too if a later delivery was accepted. It shows once, where it first came. */
function merge(rows: Placed[], said: Set<Placed>): Placed[] {
  const byKey = new Map(Array.from(said, (entry) => [entry.key, entry]));
  const merged = rows.map((row) => {
    const twin = byKey.get(row.key);
    return twin && said.delete(twin) ? { ...twin, place: row.place, at: row.at } : row;
  });
  return [...merged, ...said];
}

export async function findEntry(store: Store, address: string, messageId: string) {
  const [entry] = fromSent(await store.messagesWith(address, messageId), address);
  if (entry?.messageId === messageId) return toEntry(entry);
  // An answered question is still found with the button that was chosen, since a page may send that click again.
  const notice = (await store.noticesWith(messageId)).find(({ shown }) => shown?.messageId === messageId);
  const [question] = fromSent(notice ? [notice] : [], address);
  const asked = question && (await store.getApproval(notice?.approval as string));
  const chosen = asked?.isQuestion && asked.question.options?.findIndex(({ id }) => id === asked.decision?.option);
  return question && toEntry({ ...question, buttons: question.buttons?.filter((_, index) => index === chosen) });
}

/** Through JSON, which leaves out the fields that are undefined. */
export function toEntry({ place, at, text, key: _key, posts: _posts, ...entry }: Placed): TranscriptEntry {
  return { id: place.join('-'), at, text, ...JSON.parse(JSON.stringify(entry)) };
}

/**
 * People's messages, until they fill a page together with `sent`. Each agent has a run of its own for one, and so has
 * each edit: the first gives its place.
 */
async function readMessages(store: Store, address: string, beforeSeq: number, sent: PlacedMessage[], limit: number) {
  const entries = new Set<Placed>();
  const [byKey, edited] = [new Map<string, Placed>(), new Map<string, Placed>()];
  // Most pages are half answers. A few more, since the oldest may have an earlier run.
  let [from, size] = [beforeSeq, Math.min(BATCH, (limit >> 1) + SPARE)];
  for (let isFull = false; ; await setImmediate()) {
    const runs = await store.listRuns({ address, order: 'newest', from, limit: size });
    for (const run of runs) {
      const { request } = run;
      if (!isSoundRequest(request) || request.triggered) continue;
      const { message, interaction } = request.input;
      if (interaction?.type === 'reaction') continue;

      const own = fromMessage(run);
      const later = byKey.get(request.idempotencyKey) ?? (own.interaction ? undefined : edited.get(message.id));
      const entry = later ? Object.assign(later, { place: own.place, at: own.at, runId: own.runId }) : own;
      entries.add(entry);
      byKey.set(request.idempotencyKey, entry);
      if (interaction?.type === 'edit') edited.set(message.id, entry);
    }
    const oldest = runs[size - 1];
    if (!oldest || isFull) return entries;
    const newer = sent.filter(({ place }) => place[0] >= oldest.seq).length;
    isFull = newer === limit || entries.size + newer >= limit + SPARE;
    // What an edit changes may be much earlier.
    if (isFull && edited.size === 0) return entries;
    [from, size] = [oldest.seq, BATCH];
  }
}

function fromMessage({ seq, id, createdAt, request: { input, idempotencyKey } }: RunRecord): Placed {
  const { id: messageId, author, text, forwarded, attachments, missingFiles } = input.message;
  return {
    place: [seq, 0],
    key: idempotencyKey,
    at: new Date(createdAt),
    from: 'person',
    name: author.name,
    // A forward's words were taken out of the text.
    text: [text, forwarded?.text].filter(Boolean).join('\n\n'),
    runId: id,
    messageId,
    files: attachments?.map(({ name, mimeType, size }) => ({ name, mimeType, size })),
    missingFiles,
    interaction: input.interaction?.type === 'edit' ? undefined : input.interaction,
  };
}

export function fromSent(messages: PlacedMessage[], address: string): Placed[] {
  return messages.flatMap((message) => (message.target?.address === address && fromRow(message)) || []);
}

export function fromRow(message: PlacedMessage): Placed | undefined {
  const { place, position, runId, at, shown } = message;
  if (!shown) return undefined;
  const { person, staff, text, format, files, buttons, messageId } = shown;
  return {
    place,
    key: position,
    posts: [message.post, ...(message.shown?.otherPosts ?? [])].filter((post) => typeof post === 'number'),
    at: new Date(at),
    from: person ? 'person' : staff ? 'staff' : 'bot',
    name: staff?.name,
    text,
    runId,
    format: format === 'markdown' ? format : undefined,
    files,
    buttons,
    messageId,
    ...person,
  };
}
