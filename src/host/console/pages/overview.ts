import { html } from 'hono/html';
import type { Run } from '../../engine/admin/runs.js';
import type { Overview, Stats } from '../../engine/admin/stats.js';
import { link, type Visit } from '../visit.js';
import { lastDay } from './chart.js';
import { type Html, layout } from './layout.js';
import { counted, inline, number, rows, type Tone } from './parts.js';
import { runRow } from './runs.js';
import { duration } from './time.js';

export function overviewPage(visit: Visit, state: Stats & Overview, failures: Run[]): Html {
  const { failed, waiting, heldUp, stranded, queued, running, oldestQueuedMs, hours } = state;
  const runs = (filter: Record<string, string | undefined>) => link('/console/runs', filter);
  const strays = stranded.reduce((sum, { count }) => sum + count, 0);
  const strayAgents = stranded.map(
    ({ agent, count }) =>
      html`<p class="banner warn">No agent named <a href="${runs({ agent })}">${inline(agent)}</a> runs here, for ${counted(count, 'unfinished run')}.</p>`,
  );
  const oldest = queued > 0 && oldestQueuedMs ? `, the oldest for ${duration(oldestQueuedMs)}` : '';
  const latest = failures.map((run) => runRow(visit, run));
  return layout(
    visit,
    'Overview',
    html`<div class="title"><h1>Overview</h1><span class="count">${number(running)} running · ${number(queued)} queued${oldest}</span></div>
    <div class="tiles">
      ${tile('Failed', failed, 'until you retry them', 'bad', runs({ status: 'failed' }))}
      ${tile('Waiting', waiting, 'for your decision', 'warn', '/approvals')}
      ${tile('Held up', heldUp, 'by an outage', 'warn', runs({ status: 'queued' }))}
      ${tile('Stranded', strays, 'without their agent', 'bad', runs({ agent: stranded[0]?.agent }))}
    </div>
    ${strayAgents}${lastDay(visit, hours)}
    ${latest.length > 0 && html`<h2>Latest failures</h2>${rows(latest, '')}`}`,
  );
}

function tile(label: string, count: number, note: string, tone: Tone, path: string): Html {
  return html`<a class="card tile ${count > 0 ? tone : 'plain'}" href="${path}">
    <span>${label}</span> <strong>${number(count)}</strong> <small>${note}</small>
  </a>`;
}
