import { html } from 'hono/html';
import { reveal } from '../../../text/reveal.js';
import type { RunDetails } from '../../engine/admin/runs.js';
import type { Approval } from '../../engine/approvals/approvals.js';
import type { Visit } from '../visit.js';
import { subjectOf, VERDICTS } from './approvals.js';
import { type Html, layout } from './layout.js';
import { outcomeOf } from './outcome.js';
import { fields, inline, message, nameOf, origin, prose } from './parts.js';
import { dated, isRecent } from './time.js';

export function approvalPage(visit: Visit, approval: Approval, run?: RunDetails, chatName?: string): Html {
  const { title, body, agent, author, address, tool, status, askedAt, decidedAt, expiresAt, by } = approval;
  const isPending = status === 'pending';
  const outcome = outcomeOf(approval, run);
  const heading = isPending ? inline(title ?? 'Question') : html`${VERDICTS[status][0]}: ${subjectOf(approval)}`;
  const result = html`<section class="banner ${outcome?.tone}">
    ${!isPending && html`<p><strong role="status">${verdict(approval)}</strong></p>`}${outcome?.story}
  </section>`;
  const content = html`<div class="title"><h1>${heading}</h1></div>${outcome && result}
    <div class="columns">
      <article class="card">
        ${run && html`<h2>${run.triggered ? 'Started by a trigger' : html`Message from ${nameOf(author)}`}</h2>${message(run.input)}`}
        <h2>Request</h2>${prose(body)}${input(approval)}
        ${isPending && !outcome && decisionForm(approval)}
      </article>
      <aside class="card"><dl>
        ${origin(author, address, chatName)}
        <dt>Agent</dt><dd>${agent}${run && html`<small><a href="/console/runs/${run.id}">See its run</a></small>`}</dd>
        ${tool && html`<dt>Tool</dt><dd>${inline(tool)}</dd>`}
        ${askedAt && html`<dt>Asked</dt><dd>${dated(visit, askedAt)}</dd>`}
        ${(isPending || status === 'expired') && html`<dt>${isPending ? 'Expires' : 'Expired'}</dt><dd>${dated(visit, expiresAt)}</dd>`}
        ${status !== 'expired' && decidedAt && html`<dt>Decided</dt><dd>${dated(visit, decidedAt)}</dd>`}
        ${by && html`<dt>By</dt><dd>${nameOf(by)}</dd>`}
      </dl></aside>
    </div>`;
  // A store can commit a decision and then fail to say so.
  const notice = !isPending && visit.notice === 'unsaved' ? undefined : visit.notice;
  return layout({ ...visit, notice }, 'Approval', content, {
    live: outcome?.tone === 'busy' && isRecent(visit, decidedAt),
  });
}

function input({ arguments: input }: Approval): Html | undefined {
  if (input === undefined) return undefined;
  return html`<h2>Input</h2>${fields(input)}
    <details><summary>As JSON</summary><pre>${reveal(JSON.stringify(input, null, 2))}</pre></details>`;
}

function decisionForm({ id, options = [] }: Approval): Html {
  const choices = options.map(
    ({ id, label, detail }) => html`<label class="option">
      <input type="radio" name="option" value="${id}" required>
      <span dir="auto">${reveal(label)}${detail && html`<small class="text">${reveal(detail)}</small>`}</span>
    </label>`,
  );
  return html`<form method="post" action="/approvals/${id}">
    ${choices.length > 0 && html`<fieldset><legend>Options</legend>${choices}</fieldset>`}
    <div class="actions">
      <button name="decision" value="approve" class="primary">Approve</button>
      <button name="decision" value="deny" formnovalidate>Deny</button>
    </div>
  </form>`;
}

function verdict({ status, option, options }: Approval): string {
  const chosen = options?.find(({ id }) => id === option)?.label;
  return `Request ${status}${chosen ? `: ${reveal(chosen)}` : ''}.`;
}
