import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import { ValidationError } from '../../../core/errors.js';
import type { RunRequest } from '../../../core/host.js';
import { fromJsonText } from '../../stores/encoding.js';
import type { Place, PlacedMessage } from '../../stores/messages.js';
import type { RunlessCursor } from '../../stores/runless.js';
import type { RunRecord } from '../../stores/runs.js';
import type { Store } from '../../stores/store.js';
import { fromRow, toEntry } from '../chats/transcript.js';
import { isSoundRequest } from '../damage.js';
import { type FoundRunless, matcher } from './search.js';

/** How many rows are read before other work gets a turn. */
const BATCH = 500;
/** How many runs one page looks at. A search has to decode them, and so looks at fewer. */
const MOST_LISTED = 50_000;
const MOST_SEARCHED = 10_000;
/** How many messages with no run one page looks at. */
const MOST_RUNLESS = 2000;
/** For how many groups' names one page of a search asks the platforms. */
const MOST_GROUPS = 50;

/** `by` is missing in a direct chat's own messages. */
export type Said = { by?: string; text: string; at: Date };
/** `id` is the `after` of the page that goes on from here. */
export type Mark = { id: string; at: Date };
export type Hit = { address: string; said?: Said };
export type ChatQuery = {
  limit: number;
  after?: string;
  search: string;
  nameOf(chat: RunRequest): Promise<string | undefined>;
};

const cursorSchema = z.object({
  seq: z.int().default(Number.MAX_SAFE_INTEGER),
  runless: z.tuple([z.number(), z.int(), z.string()]).optional(),
});
type Cursor = z.infer<typeof cursorSchema>;
/** Says how far it has read, newest first, and what it found there. It returns true if its allowance ran out. */
type Reader = AsyncGenerator<{ cursor: Partial<Cursor>; at: number; hit?: Hit; row?: PlacedMessage }, boolean>;

/** Newest first. `stoppedAt` is set if the page's allowance ran out before it was full. */
export async function findChats(store: Store, query: ChatQuery): Promise<{ items: (Hit & Mark)[]; stoppedAt?: Mark }> {
  const { data: cursor } = cursorSchema.safeParse(fromJsonText(query.after ?? '{}'));
  if (!cursor) throw new ValidationError('"after" is not where an earlier page ended.');
  const readers = [
    query.search ? matchingRuns(store, cursor.seq, query) : latestRuns(store, cursor.seq),
    runlessMessages(store, cursor.runless, query.search, MOST_RUNLESS),
  ];
  const heads = await Promise.all(readers.map(async (reader) => ({ reader, next: await reader.next() })));
  const hits = new Map<string, Hit & Mark>();
  while (hits.size < query.limit) {
    const timeOf = ({ next }: (typeof heads)[number]) => (next.done ? -Infinity : next.value.at);
    const head = heads.reduce((newest, other) => (timeOf(other) > timeOf(newest) ? other : newest));
    if (head.next.done) break;
    const { hit, at, cursor: reached } = head.next.value;
    const mark = { id: JSON.stringify(Object.assign(cursor, reached)), at: new Date(at) };
    if (hit && !hits.has(hit.address)) hits.set(hit.address, { ...hit, ...mark });
    head.next = await head.reader.next();
    if (head.next.value === true) return { items: [...hits.values()], stoppedAt: mark };
  }
  return { items: [...hits.values()] };
}

/** The newest `limit` messages with no run that match, among about `most`. */
export async function searchRunless(store: Store, search: string, limit: number, most: number): Promise<FoundRunless> {
  const entries: FoundRunless['entries'] = [];
  for await (const { hit, row } of runlessMessages(store, undefined, search, most)) {
    const entry = hit && row && fromRow(row);
    if (entry && entries.push({ ...toEntry(entry), address: hit.address }) === limit) break;
  }
  return { entries };
}

/** The latest run of each chat that ends in a run. */
async function* latestRuns(store: Store, before: number): Reader {
  for (let read = 0, seq = before; read < MOST_LISTED; read += BATCH) {
    const { count, oldest, latest } = await store.stretchBefore(seq, BATCH);
    for (const id of latest) {
      const run = await store.getRun(id);
      if (!run || !isSoundRequest(run.request)) continue;
      const { address } = run.request;
      const hit = (await runlessEnd(store, address)) ? undefined : { address };
      yield { cursor: { seq: run.seq }, at: run.createdAt, hit };
    }
    if (!oldest || count < BATCH) return false;
    seq = oldest.seq;
    yield { cursor: { seq }, at: oldest.at };
    await setImmediate();
  }
  return true;
}

/** The runs in which one message holds all the words, between its text, its writer's name and its group's. */
async function* matchingRuns(store: Store, before: number, { search, nameOf }: ChatQuery): Reader {
  const matches = matcher(search);
  const names = new Map<string | undefined, Promise<string | undefined>>();
  for (let read = 0, seq = before; read < MOST_SEARCHED && names.size < MOST_GROUPS; read += BATCH) {
    const batch = await store.listRuns({ order: 'newest', from: seq, limit: BATCH });
    const runs: RunRecord[] = [];
    for (const run of batch) {
      runs.push(run);
      const group = groupOf(run.request);
      if (group && !names.has(group)) names.set(group, nameOf(run.request));
      if (names.size === MOST_GROUPS) break;
    }
    const replies = await store.repliesBetween(runs.at(-1)?.seq ?? 0, runs[0]?.seq ?? 0);
    for (const run of runs) {
      const { request, createdAt } = run;
      seq = run.seq;
      const [group, own] = [await names.get(groupOf(request)), saidIn(run)];
      const writer = request.say ? request.say.by : own && request.input.message.author.name;
      const sent = (replies.get(seq) ?? []).map((text) => ({ by: 'Bot', text, at: new Date(createdAt) }));
      const said = [own ?? [], sent].flat().find(({ text }) => matches(group, writer, text));
      const hit = said && isSoundRequest(request) ? { address: request.address, said } : undefined;
      if (hit || run === runs.at(-1)) yield { cursor: { seq }, at: createdAt, hit };
    }
    if (runs.length === batch.length && batch.length < BATCH) return false;
    await setImmediate();
  }
  return true;
}

/** What intake dealt with by itself. With no search, it only has the chats that end in such a message. */
async function* runlessMessages(store: Store, before: RunlessCursor | undefined, search: string, most: number): Reader {
  const matches = matcher(search);
  const seen = new Set<string>();
  async function isEnd(address: string, place: Place): Promise<boolean> {
    if (seen.has(address)) return false;
    seen.add(address);
    return (await runlessEnd(store, address))?.join() === place.join();
  }

  for (let read = 0, runless = before; read < most; read += BATCH) {
    const batch = await store.listRunless(runless, BATCH);
    for (const row of batch) {
      const { at, place, position, target, shown } = row;
      runless = [at, place[0], position];
      const said = shown && { by: shown.person ? undefined : 'Bot', text: shown.text, at: new Date(at) };
      const hit = target && said && { address: target.address, said };
      const isHit = hit && (search ? matches(shown?.person?.name, said.text) : await isEnd(hit.address, place));
      yield { cursor: { runless }, at, hit: isHit ? hit : undefined, row };
    }
    if (batch.length < BATCH) return false;
    await setImmediate();
  }
  return true;
}

/** The place of a chat's last message, if that has no run. It decides which reader lists the chat, so that only one does. */
async function runlessEnd(store: Store, address: string): Promise<Place | undefined> {
  const [message] = await store.messagesAt(address, [Number.MAX_SAFE_INTEGER, 0], 1);
  if (!message || message.runId) return undefined;
  const [run] = await store.listRuns({ address, order: 'newest', limit: 1 });
  return run && run.seq > message.place[0] ? undefined : message.place;
}

/** A group's threads share its name. */
function groupOf({ input }: RunRequest): string | undefined {
  return !input || input.event === 'direct' ? undefined : `${input.adapter} ${input.channelId}`;
}

/** The words of a person or of staff. The chat has not seen a trigger's or a reminder's. */
export function saidIn({ request: { say, triggered, input }, createdAt }: RunRecord): Said | undefined {
  if (!input?.message?.author || (triggered && !say) || input.interaction?.type === 'reaction') return undefined;
  const { author, text, forwarded } = input.message;
  const by = say ? 'Staff' : input.event === 'direct' ? undefined : author.name;
  return { by, text: [text, forwarded?.text].filter(Boolean).join('\n'), at: new Date(createdAt) };
}
