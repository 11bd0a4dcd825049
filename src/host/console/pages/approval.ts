import { html } from 'hono/html';
import { reveal } from '../../../text/reveal.js';
import type { RunDetails } from '../../engine/admin/runs.js';
import type { Approval } from '../../engine/approvals/approvals.js';
import type { Visit } from '../visit.js';
import { subjectOf, verdictOf } from './approvals.js';
import { type Html, layout } from './layout.js';
import { outcomeOf } from './outcome.js';
import { causeOf, chatFact, fields, inline, lacking, message, nameOf, prose, senderFact } from './parts.js';
import { dated, isRecent } from './time.js';

export function approvalPage(visit: Visit, approval: Approval, run?: RunDetails, chatName?: string): Html {
  const { title, body, agent, author, address, tool, status, askedAt, decidedAt, expiresAt, by } = approval;
  const isPending = status === 'pending';
  const outcome = outcomeOf(visit, approval, run);
  const stranded = !outcome && lacking(visit, agent);
  const hasExpired = status === 'expired' && !approval.withdrawn;
  const heading = isPending ? inline(title ?? 'Question') : html`${verdictOf(approval)[0]}: ${subjectOf(approval)}`;
  const result = html`<section class="banner ${outcome?.tone}">
    ${!isPending && html`<p><strong role="status">${verdict(approval)}</strong></p>`}${outcome?.story}
  </section>`;
  const content = html`<div class="title"><h1>${heading}</h1></div>${outcome && result}
    ${stranded && html`<p class="banner warn">${stranded}</p>`}
    <div class="columns">
      <article class="card">
        ${run && html`<h2>${causeOf(run)}</h2>${message(run.input)}`}
        <h2>Request</h2>${prose(body)}${input(approval)}
        ${isPending && !outcome && decisionForm(approval)}
      </article>
      <aside class="card"><dl>
        ${senderFact(author)}${chatFact(address, chatName)}
        <dt>Agent</dt><dd>${agent}${run && html`<small><a href="/console/runs/${run.id}">See its run</a></small>`}</dd>
        ${tool && html`<dt>Tool</dt><dd>${inline(tool)}</dd>`}
        <dt>Asked</dt><dd>${dated(visit, askedAt)}</dd>
        ${(isPending || hasExpired) && html`<dt>${isPending ? 'Expires' : 'Expired'}</dt><dd>${dated(visit, expiresAt)}</dd>`}
        ${!hasExpired && decidedAt && html`<dt>${approval.withdrawn ? 'Withdrawn' : 'Decided'}</dt><dd>${dated(visit, decidedAt)}</dd>`}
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
      <button name="decision" value="approve" class="primary final">Approve</button>
      <button name="decision" value="deny" class="final" formnovalidate>Deny</button>
    </div>
  </form>`;
}

function verdict({ status, withdrawn, option, options }: Approval): string {
  const chosen = options?.find(({ id }) => id === option)?.label;
  return `Request ${withdrawn ? 'withdrawn' : status}${chosen ? `: ${reveal(chosen)}` : ''}.`;
}
