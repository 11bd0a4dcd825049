import { html } from 'hono/html';
import type { RunDetails } from '../../engine/admin/runs.js';
import { link, type Visit } from '../visit.js';
import { type Html, layout } from './layout.js';
import { chatFact, inline, lacking, prose, senderFact, senderOf } from './parts.js';
import { retryForm, runBadge } from './runs.js';
import { dated, duration, isRecent } from './time.js';
import { timeline, tokens } from './timeline.js';

/** `changedAt` is when the owner retried or cancelled it. */
export function runPage(visit: Visit, run: RunDetails, chatName?: string, changedAt?: Date): Html {
  const { id, agent, status, error, skipped, usage, input, address, createdAt, dueAt, startedAt, finishedAt } = run;
  const isMoving = status === 'queued' || status === 'running';
  const stranded = !finishedAt && lacking(visit, agent);
  const justChanged = isRecent(visit, changedAt);
  const retry = retryForm(`/console/runs/${id}/retry`, 'Retry', justChanged);
  // Far from Retry, whose second click would otherwise end the run for good.
  const cancel = html`<form class="actions" method="post" action="/console/runs/${id}/cancel"><button class="final">${finishedAt ? 'Dismiss' : 'Cancel run'}</button></form>`;
  const content = html`<div class="title">
      <h1>Run <span class="count">${id.slice(0, 8)}</span> ${runBadge(run)}</h1>
      ${status === 'failed' && retry}
    </div>
    ${stranded && html`<p class="banner warn">${stranded}</p>`}
    ${error && status !== 'done' && html`<section class="banner ${status === 'failed' ? 'bad' : 'warn'}">${prose(error)}</section>`}
    <div class="columns">
      <article class="card">
        ${timeline(visit, run)}
        ${isMoving && !dueAt && html`<p class="count">An attempt shows here once it has ended. <a href="/console/runs/${id}">Reload</a></p>`}
      </article>
      <aside class="card"><dl>
        ${run.say ? html`<dt>Sender</dt><dd>${senderOf(run)}</dd>` : senderFact(input.message.author)}
        ${chatFact(address, chatName)}
        <dt>Agent</dt><dd><a href="${link('/console/runs', { agent })}">${agent}</a></dd>
        <dt>Received</dt><dd>${dated(visit, createdAt)}</dd>
        ${dueAt && html`<dt>Due</dt><dd>${dated(visit, dueAt)}</dd>`}
        ${startedAt && html`<dt>Started</dt><dd>${dated(visit, startedAt)}</dd>`}
        ${finishedAt && html`<dt>Took</dt><dd>${duration(finishedAt.getTime() - createdAt.getTime())}</dd>`}
        ${skipped && html`<dt>Skipped</dt><dd>${skipped === 'paused' ? 'Its chat was paused' : inline(skipped)}</dd>`}
        ${usage.totalTokens > 0 && html`<dt>Model</dt><dd>${tokens(usage)}</dd>`}
        <dt>Id</dt><dd><code>${id}</code></dd>
      </dl>${status !== 'done' && cancel}</aside>
    </div>`;
  return layout(visit, 'Run', content, { live: isMoving && justChanged });
}
