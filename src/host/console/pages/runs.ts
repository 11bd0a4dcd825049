import { html } from 'hono/html';
import type { Run } from '../../engine/admin/runs.js';
import { RUN_STATUSES } from '../../stores/store.js';
import type { Page } from '../paging.js';
import type { RunFilter } from '../run-filter.js';
import { link, type Visit } from '../visit.js';
import { alert, type Html, layout } from './layout.js';
import { badge, counted, excerpt, nameOf, pager, rows } from './parts.js';
import { duration, time } from './time.js';

interface Listing {
  filter: RunFilter;
  agents: string[];
  page?: Page<Run>;
  /** Why there is no page. */
  problem?: string;
  retried?: number;
}

export function runsPage(visit: Visit, { filter, agents, page, problem, retried }: Listing): Html {
  const isFiltered = Object.values(filter).some(Boolean);
  const retryAll = html`<form method="post" action="${link('/console/runs/retry', filter)}">
    <button class="primary">Retry all that match</button>
  </form>`;
  const list = page?.items.map((run) => runRow(visit, run)) ?? [];
  return layout(
    visit,
    'Runs',
    html`${alert(problem)}
    ${retried !== undefined && html`<p class="banner good" role="status">${retried > 0 ? `Queued ${counted(retried, 'run')} again.` : 'No failed run was left to retry.'}</p>`}
    <div class="title"><h1>Runs</h1>${filter.status === 'failed' && list.length > 0 && retryAll}</div>
    <form class="filter" role="search" action="/console/runs">
      ${choice('Status', 'status', RUN_STATUSES, filter.status)}${choice('Agent', 'agent', agents, filter.agent)}
      <label>Chat <input name="chat" value="${filter.chat}" placeholder="telegram:1234" autocapitalize="off"></label>
      <label>Sender's id <input name="sender" value="${filter.sender}" autocapitalize="off"></label>
      <button>Filter</button>${isFiltered && html`<a class="button quiet" href="/console/runs">Clear</a>`}
    </form>
    ${page && html`${rows(list, isFiltered ? 'No run matches this filter.' : 'There are no runs yet.')}${pager(visit, page)}`}`,
  );
}

/** The chosen value is kept even if it is none of the known ones, as a stranded run's agent is not. */
function choice(label: string, name: string, known: readonly string[], chosen: string): Html {
  const options = [...new Set(['', ...known, chosen])].map(
    (value) => html`<option value="${value}" ${value === chosen && 'selected'}>${value || 'any'}</option>`,
  );
  return html`<label>${label} <select name="${name}">${options}</select></label>`;
}

export function runBadge({ status, skipped, attempts }: Run): Html {
  if (status === 'failed') return badge('Failed', 'bad');
  if (status === 'waiting') return badge('Waiting', 'warn');
  if (status === 'running') return badge('Running', 'busy');
  if (status === 'queued') return badge(attempts > 0 ? 'Retrying' : 'Queued', 'busy');
  if (skipped === undefined) return badge('Done', 'good');
  return badge(skipped === 'cancelled' ? 'Cancelled' : 'Skipped', 'plain');
}

export function runRow(visit: Visit, run: Run): Html {
  const { id, agent, input, status, error, createdAt, finishedAt } = run;
  const took = finishedAt && duration(finishedAt.getTime() - createdAt.getTime());
  return html`<a class="row" href="/console/runs/${id}">
    ${runBadge(run)}
    <strong>${nameOf(input.message.author)}</strong>
    <span class="age">${time(visit, createdAt)}</span>
    ${excerpt(input.message.text)}
    ${error && status !== 'done' && html`<small class="error">${excerpt(error)}</small>`}
    <small>${[agent, input.adapter, took].filter(Boolean).join(' · ')}</small>
  </a>`;
}
