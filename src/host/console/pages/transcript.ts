import { html } from 'hono/html';
import type { TranscriptEntry } from '../../../core/chats.js';
import type { Run } from '../../engine/admin/runs.js';
import type { Chat } from '../read-chats.js';
import { link, type Visit } from '../visit.js';
import type { Html } from './layout.js';
import { markdown } from './markdown.js';
import { badge, chatPath, excerpt, inline, interactionNote, missingFile, nameOf, prose } from './parts.js';
import { duration, localTime, time } from './time.js';

/** `state` is there for an answer of staff that has not arrived, and then there is no `id`. */
type Line = Omit<TranscriptEntry, 'id'> & { id?: string; state?: Html };

export const keptFor = ({ retentionMs }: { retentionMs: number }) => `Messages are kept for ${duration(retentionMs)}.`;

export function transcript(visit: Visit, chat: Chat): Html {
  const { page, address, after } = chat;
  const lines: Line[] = page.items.toReversed();
  for (const run of unsentAnswers(chat)) {
    // One that is still on its way will arrive after all that is there.
    const index = run.finishedAt ? lines.findIndex(({ at }) => at > run.createdAt) : -1;
    lines.splice(index === -1 ? lines.length : index, 0, toLine(run));
  }
  const step = (label: string, query: Record<string, string | undefined>) =>
    html`<a class="button" href="${link(chatPath(address), query)}">${label}</a>`;
  const earlier = page.next
    ? html`<nav class="pager" aria-label="Older pages">${step('Older', { after: page.next })}</nav>`
    : html`<p class="stopped">${lines.length === 0 && 'No messages are stored. '}${keptFor(chat)}</p>`;
  return html`<div>
    ${earlier}
    <ol>${lines.map((line) => bubble(visit, line))}</ol>
    ${!page.isFirst && html`<nav class="pager" aria-label="Newer pages">${step('Newer', { from: after })}${step('Newest', {})}</nav>`}
  </div>`;
}

/** Oldest first. The transcript has only what the chat has seen. */
function unsentAnswers({ runs, page }: Chat): Run[] {
  if (!page.isFirst) return [];
  const oldest = page.next ? page.items.at(-1)?.at : undefined;
  const isUnsent = ({ id, status, createdAt }: Run) => {
    // A long one may have failed after its first part.
    if (status === 'failed') return true;
    const isOnOlderPage = status === 'done' && oldest !== undefined && createdAt <= oldest;
    return !isOnOlderPage && !page.items.some(({ runId }) => runId === id);
  };
  return runs.filter((run) => run.say && isUnsent(run)).reverse();
}

function toLine({ id, address, say, input, createdAt, finishedAt, status, error }: Run): Line {
  const mark = finishedAt ? badge(status === 'failed' ? 'Failed' : 'Not sent', 'bad') : badge('Sending', 'busy');
  const dismiss = html`<form method="post" action="${chatPath(address)}/cancel">
    <button class="final" name="run" value="${id}">Dismiss</button>
  </form>`;
  const state = html`${mark}${error && status !== 'done' && html`<small class="error">${excerpt(error)}</small>`}
    ${status === 'failed' && dismiss}`;
  const { by: name, files, format } = say ?? {};
  const { text } = input.message;
  return {
    at: createdAt,
    from: 'staff',
    name,
    text,
    format: format === 'markdown' ? format : undefined,
    runId: id,
    files,
    state,
  };
}

function bubble(visit: Visit, line: Line): Html {
  const { id, at, from, name, text, format, runId, files, missingFiles, buttons, interaction } = line;
  const named = nameOf({ id: '', name });
  const who = { person: named, bot: 'Bot', staff: name ? html`${named} (staff)` : 'Staff' }[from];
  const heading = html`${who} · ${time(visit, at, localTime(visit, at, 'day'))}`;
  return html`<li class="${from}" ${id && html`id="entry-${id}"`}>
    <small>${runId ? html`<a href="/console/runs/${runId}" title="Open its run">${heading}</a>` : heading}</small>
    <div class="bubble">
      ${interaction && interactionNote(interaction)}${text && (format ? markdown(text) : prose(text))}
      ${files?.map(({ name, mimeType }) => html`<small>Attached: ${inline(name ?? mimeType ?? 'a file')}</small>`)}
      ${missingFiles?.map(missingFile)}
      ${buttons?.map(({ label }) => html`<small>Button: ${inline(label)}</small>`)}
    </div>
    ${line.undelivered && badge('Not delivered', 'bad')}${line.state}
  </li>`;
}
