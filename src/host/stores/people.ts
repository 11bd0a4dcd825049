import type { RunRequest } from '../../core/host.js';
import { isId } from '../../core/ids.js';
import type { Quote } from '../../core/messages.js';
import { fromJsonText, lookupKey } from './encoding.js';

// Whatever holds someone's words names them when it is written, by a tag. A column has any number of tags in a row.

/** Someone who writes to the bot: the adapter's name, and their id on its platform. */
export type Person = { adapter: string; authorId: string };

const DIRECT = 'direct:';

/** With no adapter, the tag stands for that id on any of them. `key` is the `lookupKey` of the person's id. */
export const tagOfKey = (key: number | null, adapter: string | undefined) => `<${key}@${lookupKey(adapter) ?? ''}>`;
export const tagOf = ({ adapter, authorId }: Partial<Person>) => tagOfKey(lookupKey(authorId), adapter);
export const tagsIn = (column: string | null): string[] => column?.match(/<.*?>/g) ?? [];
export const toColumn = (tags: string[]) => (tags.length > 0 ? [...new Set(tags)].join('') : null);

/** Whose a run is. One that was triggered in a direct chat is of the person whom that is with. */
export function senderOf({ input, triggered, conversation, about }: RunRequest): Person {
  const audience = (triggered && conversation?.audience) || '';
  const authorId = audience.startsWith(DIRECT) ? audience.slice(DIRECT.length) : (about ?? input.message.author).id;
  return { adapter: input.adapter, authorId };
}

/** Whom a run's chat is with, if it is a direct one and the run can tell. */
export function directPersonOf(request: RunRequest): Person | undefined {
  const person = senderOf(request);
  return request.input.event === 'direct' && isId(person.authorId) ? person : undefined;
}

/** The ids of those whom a run's own message quotes. */
export function quotedAuthorsOf({ input: { message } }: RunRequest): string[] {
  return [message.replyTo, message.forwarded].flatMap((quote) => quote?.author?.id ?? []);
}

/** The tags of the authors of the `Quote`s in a JSON text. */
export function quotedIn(json: string, adapter: string | undefined): string[] {
  const tags: string[] = [];
  withoutQuotes(json, (authorId) => void tags.push(tagOf({ adapter, authorId })));
  return tags;
}

/** A JSON text less the `Quote`s whose author `goes`. It looks into texts that are JSON too, as a model's prompt is. */
export function withoutQuotes(json: string, goes: (authorId: string) => boolean | undefined): string {
  if (!json.includes('"author')) return json;
  let changed = false;

  function isGone(value: unknown): boolean {
    const { text, author } = Object(value) as Partial<Quote>;
    const gone = typeof text === 'string' && typeof author?.id === 'string' && goes(author.id) === true;
    changed ||= gone;
    return gone;
  }
  function strip(_: string, value: unknown): unknown {
    if (Array.isArray(value)) return value.filter((item) => !isGone(item));
    if (typeof value !== 'string' || !value.startsWith('{')) return isGone(value) ? undefined : value;
    const rest = withoutQuotes(value, goes);
    changed ||= rest !== value;
    return rest;
  }

  const rest = JSON.stringify(fromJsonText(json), strip) ?? 'null';
  return changed ? rest : json;
}

/** What could be someone's id in a value that an adapter has cached: the value itself, and if it `isCache`, anything inside. */
export function idsIn(value: unknown, isCache: boolean): string[] {
  // Some adapters store JSON as a text, and some platforms' ids are numbers.
  if (typeof value === 'string')
    return isCache && value.startsWith('{') ? idsIn(fromJsonText(value), true) : [value].filter(isId);
  const members = isCache && typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return members.flatMap(([key, member]) =>
    key === 'id' && typeof member === 'number' ? `${member}` : idsIn(member, true),
  );
}
