import { html } from 'hono/html';
import { decodeAddress } from '../../../core/address.js';
import type { ChatPayload, Interaction, Json, Quote } from '../../../core/messages.js';
import { reveal } from '../../../text/reveal.js';
import { shorten } from '../../../text/shorten.js';
import type { Run } from '../../engine/admin/runs.js';
import type { NumberedPage, Page } from '../paging.js';
import { chatFilterOf } from '../run-filter.js';
import { link, type Visit } from '../visit.js';
import type { Html } from './layout.js';
import { localTime } from './time.js';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';
type Author = ChatPayload['message']['author'];

const EXCERPT_CHARS = 160;
const DEEPEST = 4;
const INTERACTIONS = { action: 'A click', command: 'A command', edit: 'An edit', reaction: 'A reaction' };

export const badge = (label: string, tone: Tone): Html => html`<span class="badge ${tone}">${label}</span>`;
export const number = (count: number) => count.toLocaleString('en');
export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Someone else's words within a line of ours, which they cannot reorder. */
export const inline = (text: string): Html => html`<bdi>${reveal(text)}</bdi>`;
export const prose = (text: string): Html => html`<p class="text" dir="auto">${reveal(text)}</p>`;
export const nameOf = ({ id, name }: Author): Html => inline(shorten(name || id || 'Unknown', EXCERPT_CHARS));
export const excerpt = (text: string): Html =>
  html`<span class="excerpt" dir="auto">${reveal(shorten(text, EXCERPT_CHARS))}</span>`;

/** JSON for people. Each string is in a box of its own, so that its lines cannot pass for other fields. */
export function fields(value: Json, depth = 0): Html {
  if (typeof value === 'string' && value !== '') return html`<div class="value">${prose(value)}</div>`;
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (entries.length === 0 || depth === DEEPEST) return html`<code>${reveal(JSON.stringify(value))}</code>`;
  if (Array.isArray(value)) return html`<ol>${value.map((item) => html`<li>${fields(item, depth + 1)}</li>`)}</ol>`;
  const rows = entries.map(([key, item]) => html`<dt>${inline(key)}</dt><dd>${fields(item, depth + 1)}</dd>`);
  return html`<dl class="fields">${rows}</dl>`;
}

/** A text that was cut short is no longer JSON. */
export function jsonFields(text: string): Html {
  try {
    return fields(JSON.parse(text) as Json);
  } catch {
    return html`<code>${reveal(text)}</code>`;
  }
}

export function message({ message, interaction }: ChatPayload): Html {
  const { text, replyTo, forwarded, attachments = [], missingFiles = [] } = message;
  const quote = (label: string, { text, author }: Quote) =>
    html`<blockquote><small>${label} ${author ? nameOf(author) : 'someone'}</small>${prose(text)}</blockquote>`;
  return html`<div class="bubble">
    ${interaction && interactionNote(interaction)}
    ${replyTo && quote('In reply to', replyTo)}${forwarded && quote('Forwarded from', forwarded)}
    ${text ? prose(text) : html`<small>No text</small>`}
    ${attachments.map(({ name, type, size }) => html`<small>Attached: ${inline(name ?? type)}, ${counted(size, 'byte')}</small>`)}
    ${missingFiles.map(missingFile)}
  </div>`;
}

export const missingFile = ({ name, type }: { name?: string; type: string }): Html =>
  html`<small>Could not be downloaded: ${inline(name ?? type)}</small>`;

export function interactionNote(interaction: Interaction): Html {
  const { type } = interaction;
  const note = type === 'reaction' && !interaction.added ? 'A reaction, taken back' : INTERACTIONS[type];
  return html`<small>${note}</small>`;
}

/** Whose words a run holds. */
export function senderOf({ say, input }: Run): Html {
  if (!say) return nameOf(input.message.author);
  return say.by ? html`${inline(shorten(say.by, EXCERPT_CHARS))} (staff)` : html`Staff`;
}

/** What started a run. */
export function causeOf(run: Run): Html {
  if (run.say) return html`Answer from ${senderOf(run)}`;
  if (run.input.scheduled) return html`Reminder for ${senderOf(run)}`;
  return run.triggered ? html`Started by a trigger` : html`Message from ${senderOf(run)}`;
}

/** Who wrote, as a row of a list of facts. It leads to their runs. */
export function senderFact(author: Author): Html {
  return html`<dt>Sender</dt>
    <dd>${nameOf(author)}<small><a href="${link('/console/runs', { sender: author.id })}">id ${inline(author.id)}</a></small></dd>`;
}

export const chatPath = (address: string) => `/console/chats/${address}`;
export const runsOfChat = (address: string) => link('/console/runs', { chat: chatFilterOf(address) });

export function chatFact(address: string, name: string | undefined): Html {
  try {
    const { adapter, threadId } = decodeAddress(address, Infinity);
    return html`<dt>Chat</dt><dd>${name ? html`${inline(name)} on` : 'On'} ${adapter}
      <small><a href="${runsOfChat(address)}">${inline(threadId)}</a></small>
      <a href="${chatPath(address)}">Open the chat</a></dd>`;
  } catch {
    // A damaged run has no address.
    return html`<dt>Chat</dt><dd>Unknown</dd>`;
  }
}

/** Says so if this process lacks the agent that a run needs to go on. */
export function lacking({ agents }: Visit, agent: string): Html | undefined {
  if (agents.includes(agent)) return undefined;
  return html`No agent named ${inline(agent)} runs here, so nothing more happens until one is started.`;
}

/** The chosen value is kept even if it is none of the known ones, as a stranded run's agent is not. */
export function choice(label: string, name: string, known: readonly string[], chosen: string): Html {
  const options = [...new Set([...known, chosen])].map(
    (value) => html`<option value="${value}" ${value === chosen && 'selected'}>${value || 'any'}</option>`,
  );
  return html`<label>${label} <select name="${name}">${options}</select></label>`;
}

export const rows = (items: Html[], none: string): Html =>
  items.length > 0
    ? html`<ul class="rows">${items.map((item) => html`<li>${item}</li>`)}</ul>`
    : html`<p class="card empty">${none}</p>`;

/** `stoppedAt` is the time of the last item that a search read, if it stopped short. */
export function pager(visit: Visit, { isFirst, next }: Page<unknown, unknown>, stoppedAt?: Date): Html {
  const { here } = visit;
  return html`${stoppedAt && html`<p class="stopped" role="status">The search stopped at ${localTime(visit, stoppedAt)}. There may be older matches.</p>`}
  <nav class="pager" aria-label="Pages">
    ${!isFirst && html`<a class="button" href="${link(here, { after: undefined })}">Newest</a>`}
    ${next && html`<a class="button" rel="next" href="${link(here, { after: next })}">${stoppedAt ? 'Search on' : 'Older'}</a>`}
  </nav>`;
}

export function numberedPager({ here }: Visit, { number, count, hasMore }: NumberedPage<unknown>): Html | undefined {
  if (count === 1) return undefined;
  const step = (label: string, to: number) =>
    to >= 1 && to <= count && html`<a class="button" href="${link(here, { page: to })}">${label}</a>`;
  return html`<nav class="pager" aria-label="Pages">${step('Previous', number - 1)}<span>Page ${number}${!hasMore && ` of ${count}`}</span>${step('Next', number + 1)}</nav>`;
}
