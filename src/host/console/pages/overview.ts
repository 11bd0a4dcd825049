import { html } from 'hono/html';
import type { Run } from '../../engine/admin/runs.js';
import type { Overview, Stats } from '../../engine/admin/stats.js';
import type { NamedChat } from '../read-chats.js';
import { link, type Visit } from '../visit.js';
import { lastDay } from './chart.js';
import { chatRow, PAUSED_PATH } from './chats.js';
import { type Html, layout } from './layout.js';
import { counted, inline, number, rows, type Tone } from './parts.js';
import { runRow } from './runs.js';
import { duration } from './time.js';

/** An attempt that takes longer may hang. */
const SLOW_MS = 60_000;
export const SHOWN = 5;

/** `active` are the runs that are running, and `chats` those that wait for a person. */
type Lists = { failures: Run[]; active: Run[]; chats: NamedChat[] };

export function overviewPage(visit: Visit, state: Stats & Overview, { failures, active, chats }: Lists): Html {
  const { failed, waiting, heldUp, stranded, queued, running, oldestQueuedMs, hours } = state;
  const runs = (filter: Record<string, string | undefined>) => link('/console/runs', filter);
  const strays = stranded.reduce((sum, { count }) => sum + count, 0);
  const strayAgents = stranded.map(
    ({ agent, count }) =>
      html`<p class="banner warn">No agent named <a href="${runs({ agent })}">${inline(agent)}</a> runs here, for ${counted(count, 'unfinished run')}.</p>`,
  );
  const oldest = queued > 0 && oldestQueuedMs ? `, the oldest for ${duration(oldestQueuedMs)}` : '';
  const toRow = (run: Run) => runRow(visit, run);
  const slow = active.filter(({ startedAt }) => startedAt && visit.now - startedAt.getTime() >= SLOW_MS).map(toRow);
  const chatRows = chats.map((chat) => chatRow(visit, chat));
  return layout(
    visit,
    'Overview',
    html`<div class="title"><h1>Overview</h1><span class="count">${number(running)} running · ${number(queued)} queued${oldest}</span></div>
    <div class="tiles">
      ${tile('Failed', failed, 'until retried or dismissed', 'bad', runs({ status: 'failed' }))}
      ${tile('Waiting', waiting, 'for your decision', 'warn', '/approvals')}
      ${tile('Held up', heldUp, 'by an outage', 'warn', runs({ status: 'queued' }))}
      ${tile('Stranded', strays, 'without their agent', 'bad', runs({ agent: stranded[0]?.agent }))}
    </div>
    ${strayAgents}
    ${section('Chats that wait for a person', chatRows, PAUSED_PATH)}
    ${section('Running for over a minute', slow, runs({ status: 'running' }))}
    ${lastDay(visit, hours)}
    ${section('Latest failures', failures.map(toRow), runs({ status: 'failed' }))}`,
  );
}

/** The first rows of a list, if it has any. `path` leads to all of them. */
function section(title: string, all: Html[], path: string): Html | undefined {
  if (all.length === 0) return undefined;
  const more = all.length > SHOWN && html`<p><a href="${path}">${number(all.length - SHOWN)} more</a></p>`;
  return html`<h2>${title}</h2>${rows(all.slice(0, SHOWN), '')}${more}`;
}

function tile(label: string, count: number, note: string, tone: Tone, path: string): Html {
  return html`<a class="card tile ${count > 0 ? tone : 'plain'}" href="${path}">
    <span>${label}</span> <strong>${number(count)}</strong> <small>${note}</small>
  </a>`;
}
