import { html, raw } from 'hono/html';
import { decodeAddress } from '../../core/address.js';
import { reveal } from '../../text/reveal.js';
import type { Approval } from '../engine/approvals.js';
import { STYLE } from './style.js';

// `html` escapes every value that is put into it.
type Html = ReturnType<typeof html>;

function page(title: string, content: Html, signedIn = true): Html {
  const signOut = html`<form method="post" action="/approvals/sign-out"><button>Sign out</button></form>`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${raw(STYLE)}</style>
<header><a href="/approvals">Approvals</a>${signedIn && signOut}</header>
<main>${content}</main>
</html>`;
}

const alert = (problem?: string) => problem && html`<p class="problem" role="alert">${problem}</p>`;

export function signInPage(approvalId = '', problem?: string): Html {
  const form = html`<form class="card" method="post" action="/approvals/sign-in">
    <h1>Sign in</h1>${alert(problem)}
    <p><label for="token">Owner token</label></p>
    <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
    <input type="hidden" name="approval" value="${approvalId}">
    <div class="actions"><button class="primary">Sign in</button></div>
  </form>`;
  return page('Sign in', form, false);
}

export function listPage(approvals: Approval[], now: number): Html {
  const cards = approvals.map(
    ({ id, agent, title, body, tool, expiresAt }) => html`<a class="card" href="/approvals/${id}">
      <strong dir="auto">${reveal(tool ?? title ?? 'Question')}</strong>
      <p dir="auto">${reveal(body.length > 160 ? `${body.slice(0, 160).replace(/\p{Cs}$/u, '')}…` : body)}</p>
      <small>${agent} · expires ${timeLeft(expiresAt, now)}</small>
    </a>`,
  );
  const none = html`<p class="card">Nothing is waiting for you.</p>`;
  return page('Approvals', html`<h1>Waiting for you</h1>${cards.length > 0 ? cards : none}`);
}

export function missingPage(): Html {
  return page('Not found', html`<p class="card">There is no such approval. It may have been pruned.</p>`);
}

export function approvalPage(approval: Approval, now: number, problem?: string): Html {
  const { title, body, agent, author, tool, expiresAt, status } = approval;
  const { adapter, threadId } = decodeAddress(approval.address, Infinity);
  const expiry = `${expiresAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return page(
    'Approval',
    html`<article class="card">
      <h1 dir="auto">${reveal(title ?? 'Question')}</h1>${alert(problem)}
      <p class="text" dir="auto">${reveal(body)}</p>
      <dl>
        <dt>Agent</dt><dd>${agent}</dd>
        ${tool && html`<dt>Tool</dt><dd>${tool}</dd>`}
        <dt>Chat</dt><dd>${reveal(threadId)}<small>on ${adapter}</small></dd>
        <dt>Sender</dt><dd><bdi>${reveal(author.name ?? '')}</bdi><small>id ${reveal(author.id)}</small></dd>
        <dt>Expires</dt><dd>${expiry}<small>${status === 'pending' && timeLeft(expiresAt, now)}</small></dd>
      </dl>
      ${approval.arguments !== undefined && html`<h2>Arguments</h2><pre>${reveal(JSON.stringify(approval.arguments, null, 2))}</pre>`}
      ${status === 'pending' ? decisionForm(approval) : verdict(approval)}
    </article>`,
  );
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

function verdict({ status, option, options }: Approval): Html {
  const chosen = options?.find(({ id }) => id === option)?.label;
  return html`<h2>Decision</h2><p class="${status}" role="status">Request ${status}${chosen && `: ${reveal(chosen)}`}.</p>`;
}

function timeLeft(expiresAt: Date, now: number): string {
  const minutes = Math.ceil((expiresAt.getTime() - now) / 60_000);
  const format = new Intl.RelativeTimeFormat('en');
  return minutes < 120 ? format.format(minutes, 'minute') : format.format(Math.round(minutes / 60), 'hour');
}
