import { z } from 'zod';
import { clip } from '../../engine/attempt/timeline.js';
import { fromJsonText, lookupKey } from '../encoding.js';
import { tagOf } from '../people.js';
import { adapterAt, type Messages } from './messages.js';
import type { OldRun, SentRow } from './old.js';

const text = z.string();
const sendSchema = z.object({ at: z.number(), key: text, text, files: z.array(text).optional(), address: text });
const sentSchema = z.looseObject({ address: text, text, about: z.object({ id: text }).optional() });

/** Returns a run's timeline, and gives `messages` the texts that it and the transcripts had. */
export function convertTimeline(run: OldRun, messages: Messages, from: number) {
  const stored = fromJsonText<unknown>(run.timeline ?? null);
  // Format 2 had no transcripts. A reply's entry is where it was first sent, with its latest wording.
  const copied = new Map<string, SentRow>();

  const events = (Array.isArray(stored) ? stored : []).map((event: unknown) => {
    const { by: _, ...rest } = Object(event) as Record<string, unknown>;
    const send = rest.type === 'send' && sendSchema.safeParse({ address: run.asked.address, ...rest }).data;
    if (!send) return rest;
    const { at, key, text, files, address } = send;
    const message = messages.of(key);
    message.shown = { text, files: files?.length ? files.map((name) => ({ name })) : undefined };
    messages.noteChat(message.position, { address });
    const first = copied.get(message.position) ?? { seq: copied.size + 1, after_seq: run.seq, sent_at: at };
    if (from === 2)
      copied.set(message.position, {
        ...first,
        key,
        post_key: null,
        data: JSON.stringify({ address, ...message.shown }),
      });
    return { at, key, type: 'send' };
  });
  for (const row of [...run.sent, ...copied.values()].sort((a, b) => a.seq - b.seq)) addEntry(row, messages);
  return Array.isArray(stored) ? JSON.stringify(events) : null;
}

/** An entry was under the key of its reply, whichever version it showed. Now it is that version's row. */
function addEntry({ key, data, seq: place, after_seq, sent_at, post_key }: SentRow, messages: Messages): void {
  const sent = sentSchema.safeParse(fromJsonText(data)).data;
  if (!sent) return;
  const { address, about, ...shown } = sent;
  const reply = messages.of(String(fromJsonText(key) ?? key));
  const [part] = messages.at(reply.position).target?.parts ?? [];
  const version = part?.send && lookupKey(part.id) === post_key ? messages.of(part.send) : reply;
  // Once the journal is gone, nothing says which edit it shows. It must not change the timeline's text of another.
  const isOther = version.entry || (version.shown && version.shown.text !== clip(shown.text));
  const message = isOther ? messages.at(`entry-${place}`) : version;
  messages.noteChat(message.position, { address });
  Object.assign(message, {
    shown,
    entry: { after_seq, place, sent_at },
    post: post_key ?? lookupKey(part?.id),
    owners: about && tagOf({ adapter: adapterAt(address), authorId: about.id }),
  });
}
