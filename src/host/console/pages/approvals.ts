import { html } from 'hono/html';
import type { Json } from '../../../core/messages.js';
import type { Approval } from '../../engine/approvals/approvals.js';
import type { Page } from '../paging.js';
import { link, type Visit } from '../visit.js';
import { type Html, layout, tab } from './layout.js';
import { badge, counted, excerpt, inline, nameOf, number, pager, rows, type Tone } from './parts.js';
import { time } from './time.js';

export const VERDICTS: Record<Approval['status'], [label: string, Tone]> = {
  pending: ['Waiting', 'warn'],
  approved: ['Approved', 'good'],
  denied: ['Denied', 'bad'],
  expired: ['Expired', 'plain'],
};

interface Pending {
  shown: Approval[];
  search: string;
  found: number;
  total: number;
  page: number;
  pages: number;
}

export function pendingPage(visit: Visit, { shown, search, found, total, page, pages }: Pending): Html {
  const step = (label: string, to: number) =>
    to >= 1 && to <= pages && html`<a class="button" href="${link(visit.here, { page: to })}">${label}</a>`;
  const filter = html`<form class="filter" role="search" action="/approvals">
      <label class="wide">Sender, tool or input <input type="search" name="q" value="${search}" dir="auto"></label>
      <button>Filter</button>
    </form>
    <p class="count" role="status">${search && `${number(found)} of `}${counted(total, 'request')} waiting</p>`;
  const list = shown.map((approval) => row(visit, approval));
  return layout(
    visit,
    'Approvals',
    html`${heading('waiting')}${total > 0 && filter}
    ${rows(list, total > 0 ? 'No request matches this filter.' : 'Nothing is waiting for you.')}
    ${pages > 1 && html`<nav class="pager" aria-label="Pages">${step('Previous', page - 1)}<span>Page ${page} of ${pages}</span>${step('Next', page + 1)}</nav>`}`,
  );
}

export function historyPage(visit: Visit, page: Page<Approval>): Html {
  const list = page.items.map((approval) => row(visit, approval));
  const content = html`${heading('history')}${rows(list, 'Nothing has been decided yet.')}${pager(visit, page)}`;
  return layout(visit, 'History of approvals', content);
}

function heading(current: 'waiting' | 'history'): Html {
  return html`<div class="title"><h1>Approvals</h1><nav class="tabs" aria-label="Requests">
    ${tab('Waiting', '/approvals', current === 'waiting')}${tab('History', '/approvals/history', current === 'history')}
  </nav></div>`;
}

function row(visit: Visit, approval: Approval): Html {
  const { id, agent, author, status, askedAt, decidedAt, expiresAt, by } = approval;
  const at = status === 'pending' ? askedAt : decidedAt;
  return html`<a class="row" href="/approvals/${id}">
    ${badge(...VERDICTS[status])}
    <strong>${nameOf(author)}</strong>
    <span class="age">${at && time(visit, at)}</span>
    ${excerpt(inputOf(approval))}
    <small>${subjectOf(approval)} · ${agent}${status === 'pending' && html` · expires ${time(visit, expiresAt)}`}${by && html` · by ${nameOf(by)}`}</small>
  </a>`;
}

export const subjectOf = ({ tool, title }: Approval): Html => inline(tool ?? title ?? 'Question');

/** What is asked, on one line. */
export function inputOf({ arguments: input, body }: Approval): string {
  return input === undefined ? body : flatten(input);
}

function flatten(value: Json): string {
  if (typeof value !== 'object' || value === null) return `${value}`;
  if (Array.isArray(value)) return value.map(flatten).join(', ');
  return Object.entries(value)
    .map(([key, item]) => `${key}: ${flatten(item)}`)
    .join(' · ');
}
