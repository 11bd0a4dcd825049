import { html } from 'hono/html';
import type { Run, RunDetails } from '../../engine/admin/runs.js';
import type { FoundRunless } from '../../engine/admin/search.js';
import { failedCall } from '../../engine/attempt/timeline.js';
import { RUN_STATUSES } from '../../stores/runs.js';
import { onceField } from '../once.js';
import type { Page } from '../paging.js';
import type { RunFilter } from '../run-filter.js';
import { link, type Visit } from '../visit.js';
import { alert, type Html, layout } from './layout.js';
import { badge, chatPath, choice, counted, excerpt, nameOf, pager, rows, senderOf } from './parts.js';
import { duration, localTime, time } from './time.js';

interface Listing {
  filter: RunFilter;
  page?: Page<Run>;
  /** What the search found among the messages that have no run. */
  runless?: FoundRunless;
  /** Why there is no page. */
  problem?: string;
  /** A count, or `already` if the form had been sent before. */
  retried?: string;
  /** How many answers of staff were not retried. */
  left?: number;
}

export function runsPage(visit: Visit, { filter, page, runless, problem, retried, left = 0 }: Listing): Html {
  const { q } = filter;
  const isFiltered = Object.values(filter).some(Boolean);
  const retryAll = retryForm(link('/console/runs/retry', filter), 'Retry all that match', retried !== undefined);
  const list = page?.items.map((run) => runRow(visit, run)) ?? [];
  const others = runless?.entries.map((entry) => runlessRow(visit, entry)) ?? [];
  const unmatched = page?.stoppedAt ? 'No match so far.' : 'No run matches this filter.';
  return layout(
    visit,
    'Runs',
    html`${alert(problem)}
    ${retried && (retried !== '0' || !left) && html`<p class="banner good" role="status">${retriedText(retried)}</p>`}
    ${left > 0 && html`<p class="banner warn" role="status">Left out ${counted(left, 'answer')} of staff that a later answer has overtaken. Open one to retry or dismiss it.</p>`}
    <div class="title"><h1>Runs</h1>${filter.status === 'failed' && list.length > 0 && retryAll}</div>
    <form class="filter" role="search" action="/console/runs">
      <label class="whole">Name or words <input type="search" name="q" value="${q}" dir="auto"></label>
      ${choice('Status', 'status', ['', ...RUN_STATUSES], filter.status)}
      ${choice('Agent', 'agent', ['', ...visit.agents], filter.agent)}
      <label>Chat <input name="chat" value="${filter.chat}" placeholder="telegram:1234" autocapitalize="off"></label>
      <label>Sender's id <input name="sender" value="${filter.sender}" autocapitalize="off"></label>
      <button>Filter</button>${isFiltered && html`<a class="button quiet" href="/console/runs">Clear</a>`}
    </form>
    ${q && html`<p class="count">Also search the <a href="${link('/console/chats', { q })}">chats</a>, or the <a href="${link('/approvals', { q })}">waiting</a> or the <a href="${link('/approvals/history', { q })}">decided</a> approvals.</p>`}
    ${page && html`${rows(list, isFiltered ? unmatched : 'There are no runs yet.')}${pager(visit, page, page.stoppedAt?.createdAt)}`}
    ${others.length > 0 && html`<h2>Latest messages with no run</h2>${rows(others, '')}`}`,
  );
}

function runlessRow(visit: Visit, { address, from, name, text, at }: FoundRunless['entries'][number]): Html {
  return html`<a class="row" href="${chatPath(address)}">
    ${badge('No run', 'plain')}
    <strong>${from === 'person' ? nameOf({ id: '', name }) : 'Bot'}</strong>
    <span class="age">${time(visit, at)}</span>
    ${excerpt(text)}
  </a>`;
}

/** A run that fails again at once brings the button back under a second click, so `afterRetry` it waits a moment. */
export function retryForm(action: string, label: string, afterRetry: boolean): Html {
  return html`<form method="post" action="${action}">
    ${onceField()}<button class="primary ${afterRetry && 'final'}">${label}</button>
  </form>`;
}

function retriedText(retried: string): string {
  if (retried === 'already') return 'These runs have been queued again, once.';
  return Number(retried) > 0 ? `Queued ${counted(Number(retried), 'run')} again.` : 'No failed run was left to retry.';
}

const failedTool = (run: Run | RunDetails) => ('timeline' in run ? failedCall(run.timeline) : undefined);

export function runBadge(run: Run | RunDetails): Html {
  const { status, skipped, attempts, dueAt } = run;
  if (status === 'failed') return badge('Failed', 'bad');
  if (status === 'waiting') return badge('Waiting', 'warn');
  if (status === 'running') return badge('Running', 'busy');
  if (dueAt) return badge('Scheduled', 'plain');
  if (status === 'queued') return badge(attempts > 0 ? 'Retrying' : 'Queued', 'busy');
  if (skipped === undefined) return failedTool(run) ? badge('Tool failed', 'bad') : badge('Done', 'good');
  if (skipped === 'paused') return badge('For staff', 'plain');
  return badge(skipped === 'cancelled' ? 'Cancelled' : 'Skipped', 'plain');
}

/** How long it took, how long it has been running, or when it is due. */
function timing(visit: Visit, { createdAt, dueAt, startedAt, finishedAt }: Run): string | undefined {
  if (dueAt) return `due ${localTime(visit, dueAt)}`;
  if (startedAt) return `running for ${duration(Math.max(0, visit.now - startedAt.getTime()))}`;
  return finishedAt && duration(finishedAt.getTime() - createdAt.getTime());
}

export function runRow(visit: Visit, run: Run | RunDetails): Html {
  const { id, agent, input, status, error, createdAt } = run;
  const call = failedTool(run);
  const problem = (status !== 'done' && error) || (call && `${call.name}: ${call.error}`);
  const kind = input.scheduled ? 'reminder' : input.interaction?.type;
  return html`<a class="row" href="/console/runs/${id}">
    ${runBadge(run)}
    <strong>${senderOf(run)}</strong>
    <span class="age">${time(visit, createdAt)}</span>
    ${excerpt(input.message.text)}
    ${problem && html`<small class="error">${excerpt(problem)}</small>`}
    <small>${[agent, input.adapter, kind, timing(visit, run)].filter(Boolean).join(' · ')}</small>
  </a>`;
}
