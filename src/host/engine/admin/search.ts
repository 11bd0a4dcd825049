import { setImmediate } from 'node:timers/promises';
import type { TranscriptEntry } from '../../../core/chats.js';
import type { RunQuery, RunRecord } from '../../stores/runs.js';
import type { Store } from '../../stores/store.js';

/** How many runs are read before other work gets a turn. */
const BATCH = 500;
/** Accents, the points of Hebrew and Arabic, and what does not show. Other scripts' marks are letters of their own. */
const IGNORED = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0640]|\p{Default_Ignorable_Code_Point}/gu;
/** Keyboards differ in these, and phones change them as people type. */
const [APOSTROPHE, HYPHEN] = [/[‘’ʼ]/g, /[‐‑‒–−]/g];
/** What parts words. A dot, a colon, a hyphen or an apostrophe may be inside one, and a comma inside a number. */
const BETWEEN = /\.{2,}|(?![.:']|(?<=\d),\d)[\s\p{Term}\p{QMark}\p{Ps}\p{Pe}<>`—・]/u;
const AROUND = /^\p{P}+|(?:(?![#%])\p{P})+$/gu;

/** `stoppedAt` is the last run that was read, if there may be more after it. */
export type Found<Run> = { runs: Run[]; stoppedAt?: Run };

/** Whether texts hold all the words of a search, whatever their case, accents or width, or the punctuation around them. */
export function matcher(search: string): (...texts: (string | undefined)[]) => boolean {
  const typed = fold(search);
  const bare = typed.split(BETWEEN).flatMap((word) => word.replace(AROUND, '') || []);
  // A search that is all punctuation looks for that.
  const words = bare.length > 0 ? bare : typed.split(/\s+/);
  return (...texts) => {
    const all = fold(texts.join('\n'));
    return words.every((word) => all.includes(word));
  };
}

function fold(text: string): string {
  const plain = text.normalize('NFKD').replace(IGNORED, '').replace(APOSTROPHE, "'").replace(HYPHEN, '-');
  return plain.toLowerCase().toUpperCase().normalize('NFC');
}

/** Reads runs until `limit` of them match, or `most` have been read. No index serves it, so storing has none to keep up. */
export async function searchRuns(
  store: Store,
  { search = '', limit, ...query }: RunQuery & { limit: number },
  most: number,
): Promise<Found<RunRecord>> {
  if (!search.trim()) return { runs: await store.listRuns({ ...query, limit }) };
  const matches = matcher(search);
  const runs: RunRecord[] = [];
  let last: RunRecord | undefined;
  for (let read = 0; read < most; read += BATCH) {
    const batch = await store.listRuns({ ...query, order: query.order ?? 'newest', from: last?.seq, limit: BATCH });
    for (last of batch) {
      const { author, text, forwarded } = last.request.input?.message ?? {};
      const name = last.request.say ? last.request.say.by : author?.name;
      if (matches(name, text, forwarded?.text) && runs.push(last) === limit) return { runs, stoppedAt: last };
    }
    if (batch.length < BATCH) return { runs };
    await setImmediate();
  }
  return { runs, stoppedAt: last };
}

/** Entries of any transcript that no run has: the messages that intake refused or acted on, and what it sent back. */
export type FoundRunless = { entries: (TranscriptEntry & { address: string })[] };
