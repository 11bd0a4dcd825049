import { html } from 'hono/html';
import type { Usage } from '../../../pipeline/execution-context.js';
import type { RunDetails } from '../../engine/admin/runs.js';
import type { TimelineEvent } from '../../engine/attempt/timeline.js';
import type { Visit } from '../visit.js';
import { VERDICTS } from './approvals.js';
import type { Html } from './layout.js';
import { causeOf, counted, inline, jsonFields, message, nameOf, number, prose, type Tone } from './parts.js';
import { localTime, time } from './time.js';

type Entry = [Tone, title: Html | string, detail?: Html];

export const tokens = ({ inputTokens, outputTokens }: Usage) =>
  `${number(inputTokens)} tokens in, ${number(outputTokens)} out`;

export function timeline(visit: Visit, run: RunDetails): Html {
  const item = (at: Date | undefined, [tone, title, detail]: Entry) => html`<li class="${tone}">
    <div class="step"><strong>${title}</strong><span class="age">${at && time(visit, at, localTime(visit, at, 'second'))}</span></div>
    ${detail}
  </li>`;
  const events = run.timeline.map((event, index) => {
    // The time of a retry is not stored.
    const retry = event.type === 'error' && event.retried && item(undefined, ['busy', 'Retried']);
    return html`${item(event.at, entryOf(visit, event, run.timeline[index - 1]))}${retry}`;
  });
  return html`<ol class="timeline" aria-label="Timeline">
    ${item(run.createdAt, ['busy', causeOf(run), message(run.input)])}${events}
    ${run.skipped === 'cancelled' && item(run.finishedAt, ['plain', 'Cancelled'])}
  </ol>`;
}

function entryOf(visit: Visit, event: TimelineEvent, previous?: TimelineEvent): Entry {
  switch (event.type) {
    case 'attempt': {
      const deaths = event.deaths
        ? html`<small>After ${counted(event.deaths, 'death')} of the process</small>`
        : undefined;
      const afterRetry = previous?.type === 'error' && previous.retried ? ' after the retry' : '';
      const goesOn = previous?.type === 'decision' || previous?.type === 'answer';
      return ['plain', `Attempt ${event.number}${goesOn ? ' goes on' : afterRetry}`, deaths];
    }
    case 'model': {
      const usage = event.usage.totalTokens > 0 && html`<small>${tokens(event.usage)}</small>`;
      return ['busy', 'Model step', html`${usage}${event.text && prose(event.text)}`];
    }
    case 'tool': {
      const { name, input, output, error, denied } = event;
      const given = html`<dt>Input</dt><dd>${jsonFields(input)}</dd>`;
      if (denied) return ['plain', html`Tool ${inline(name)} was not approved`, html`<dl class="call">${given}</dl>`];
      const result =
        error === undefined
          ? html`<dt>Result</dt><dd>${output === undefined ? 'None recorded' : jsonFields(output)}</dd>`
          : html`<dt>Error</dt><dd class="error">${prose(error)}</dd>`;
      const detail = html`<dl class="call">${given}${result}</dl>`;
      return [error === undefined ? 'busy' : 'bad', html`Tool ${inline(name)}`, detail];
    }
    case 'send': {
      const files = event.files?.map((name) => html`<small>Attached: ${inline(name)}</small>`);
      const detail = html`<div class="bubble ours">${prose(event.text)}${files}</div>`;
      return ['good', event.address ? 'Sent to another chat' : 'Reply', detail];
    }
    case 'approval':
      return ['warn', html`<a href="/approvals/${event.approvalId}">Asked for approval</a>`, prose(event.text)];
    case 'question':
      return ['warn', 'Asked the sender', html`<div class="bubble ours">${prose(event.text)}</div>`];
    case 'answer': {
      if (event.status !== 'answered')
        return ['plain', `The question ${event.status === 'expired' ? 'expired' : 'was withdrawn'}`];
      const option = event.option === undefined ? undefined : html`<small>Option ${inline(event.option)}</small>`;
      return ['good', event.runId ? html`<a href="/console/runs/${event.runId}">Answered</a>` : 'Answered', option];
    }
    case 'answered':
      return ['good', html`Answered <a href="/console/runs/${event.runId}">a question</a>`];
    case 'decision': {
      const [verdict, tone] = VERDICTS[event.status];
      const option = event.option === undefined ? undefined : html`<small>Option ${inline(event.option)}</small>`;
      return [tone, html`${verdict}${event.by && html` by ${nameOf(event.by)}`}`, option];
    }
    case 'error': {
      const next = event.retryAt && html`<small>Next try: ${localTime(visit, new Date(event.retryAt))}</small>`;
      const detail = html`<div class="error">${prose(event.error)}</div>${next}`;
      return event.outage ? ['warn', 'Outage', detail] : ['bad', 'Error', detail];
    }
  }
}
