import { html } from 'hono/html';
import type { RunDetails } from '../../engine/admin/runs.js';
import { link, type Visit } from '../visit.js';
import { type Html, layout } from './layout.js';
import { inline, origin, prose } from './parts.js';
import { runBadge } from './runs.js';
import { dated, duration, isRecent } from './time.js';
import { timeline, tokens } from './timeline.js';

/** `changedAt` is when the owner retried or cancelled it. */
export function runPage(visit: Visit, run: RunDetails, chatName?: string, changedAt?: Date): Html {
  const { id, agent, status, error, skipped, usage, input, address, createdAt, finishedAt } = run;
  const isMoving = status === 'queued' || status === 'running';
  const action = (name: string, button: Html) =>
    html`<form method="post" action="/console/runs/${id}/${name}">${button}</form>`;
  const content = html`<div class="title">
      <h1>Run <span class="count">${id.slice(0, 8)}</span> ${runBadge(run)}</h1>
      ${status === 'failed' && action('retry', html`<button class="primary">Retry</button>`)}
      ${(isMoving || status === 'waiting') && action('cancel', html`<button>Cancel run</button>`)}
    </div>
    ${error && status !== 'done' && html`<section class="banner ${status === 'failed' ? 'bad' : 'warn'}">${prose(error)}</section>`}
    <div class="columns">
      <article class="card">
        ${timeline(visit, run)}
        ${isMoving && html`<p class="count">An attempt shows here once it has ended. <a href="/console/runs/${id}">Reload</a></p>`}
      </article>
      <aside class="card"><dl>
        ${origin(input.message.author, address, chatName)}
        <dt>Agent</dt><dd><a href="${link('/console/runs', { agent })}">${agent}</a></dd>
        <dt>Received</dt><dd>${dated(visit, createdAt)}</dd>
        ${finishedAt && html`<dt>Took</dt><dd>${duration(finishedAt.getTime() - createdAt.getTime())}</dd>`}
        ${skipped && html`<dt>Skipped</dt><dd>${inline(skipped)}</dd>`}
        ${usage.totalTokens > 0 && html`<dt>Model</dt><dd>${tokens(usage)}</dd>`}
        <dt>Id</dt><dd><code>${id}</code></dd>
      </dl></aside>
    </div>`;
  return layout(visit, 'Run', content, { live: isMoving && isRecent(visit, changedAt) });
}
