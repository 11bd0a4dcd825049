import { html } from 'hono/html';
import { decodeAddress } from '../../../core/address.js';
import type { ChatPayload, Json, Quote } from '../../../core/messages.js';
import { reveal } from '../../../text/reveal.js';
import type { Page } from '../paging.js';
import { chatFilterOf } from '../run-filter.js';
import { link, type Visit } from '../visit.js';
import type { Html } from './layout.js';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';
type Author = ChatPayload['message']['author'];

const EXCERPT_CHARS = 160;
const DEEPEST = 4;
const graphemes = new Intl.Segmenter();

export const badge = (label: string, tone: Tone): Html => html`<span class="badge ${tone}">${label}</span>`;
export const number = (count: number) => count.toLocaleString('en');
export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Someone else's words within a line of ours, which they cannot reorder. */
export const inline = (text: string): Html => html`<bdi>${reveal(text)}</bdi>`;
export const prose = (text: string): Html => html`<p class="text" dir="auto">${reveal(text)}</p>`;
export const nameOf = ({ id, name }: Author): Html => inline(shorten(name || id || 'Unknown'));
export const excerpt = (text: string): Html => html`<span class="excerpt" dir="auto">${reveal(shorten(text))}</span>`;

function shorten(text: string): string {
  const cut = graphemes.segment(text.slice(0, 2 * EXCERPT_CHARS)).containing(EXCERPT_CHARS);
  return cut ? `${text.slice(0, cut.index)}…` : text;
}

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

export function message({ message: { text, replyTo, forwarded, attachments = [] }, interaction }: ChatPayload): Html {
  const quote = (label: string, { text, author }: Quote) =>
    html`<blockquote><small>${label} ${author ? nameOf(author) : 'someone'}</small>${prose(text)}</blockquote>`;
  return html`<div class="bubble">
    ${interaction && html`<small>${{ action: 'A click', command: 'A command', edit: 'An edit' }[interaction.type]}</small>`}
    ${replyTo && quote('In reply to', replyTo)}${forwarded && quote('Forwarded from', forwarded)}
    ${text ? prose(text) : html`<small>No text</small>`}
    ${attachments.map(({ name, type, size }) => html`<small>Attached: ${inline(name ?? type)}, ${counted(size, 'byte')}</small>`)}
  </div>`;
}

/** Who wrote and where, as rows of a list of facts. Each leads to its runs. */
export function origin(author: Author, address: string, chatName: string | undefined): Html {
  return html`<dt>Sender</dt>
    <dd>${nameOf(author)}<small><a href="${link('/console/runs', { sender: author.id })}">id ${inline(author.id)}</a></small></dd>
    <dt>Chat</dt><dd>${chat(address, chatName)}</dd>`;
}

function chat(address: string, name: string | undefined): Html {
  try {
    const { adapter, threadId } = decodeAddress(address, Infinity);
    const runs = link('/console/runs', { chat: chatFilterOf(address) });
    return html`${name ? html`${inline(name)} on` : 'On'} ${adapter}<small><a href="${runs}">${inline(threadId)}</a></small>`;
  } catch {
    // A damaged run has no address.
    return html`Unknown`;
  }
}

export const rows = (items: Html[], none: string): Html =>
  items.length > 0
    ? html`<ul class="rows">${items.map((item) => html`<li>${item}</li>`)}</ul>`
    : html`<p class="card empty">${none}</p>`;

export function pager({ here }: Visit, { isFirst, next }: Page<unknown>): Html {
  return html`<nav class="pager" aria-label="Pages">
    ${!isFirst && html`<a class="button" href="${link(here, { after: undefined })}">Newest</a>`}
    ${next && html`<a class="button" rel="next" href="${link(here, { after: next })}">Older</a>`}
  </nav>`;
}
