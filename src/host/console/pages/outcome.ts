import { html } from 'hono/html';
import type { RunDetails } from '../../engine/admin/runs.js';
import type { Approval } from '../../engine/approvals/approvals.js';
import { clip } from '../../engine/attempt/timeline.js';
import type { Visit } from '../visit.js';
import type { Html } from './layout.js';
import { jsonFields, lacking, prose, type Tone } from './parts.js';

type Outcome = { tone: Tone; story: Html };

/** What came of a request, or nothing while it can be decided. It is `good` only once all of it has worked. */
export function outcomeOf(visit: Visit, approval: Approval, run: RunDetails | undefined): Outcome | undefined {
  if (!run) return { tone: 'plain', story: html`<p>Its run is no longer stored.</p>` };
  if (approval.status === 'pending' && !run.finishedAt) return undefined;

  const calls = callsOf(approval, run);
  const stories = calls.map(({ output, error }) => {
    if (error !== undefined) return html`<p>The tool failed:</p>${prose(error)}`;
    if (output === undefined) return html`<p>The tool was called, and no result is recorded.</p>`;
    return html`<p>The tool returned:</p>${jsonFields(output)}`;
  });
  const [tone, state] = stateOf(visit, run);
  const error = run.status !== 'done' && run.error && prose(run.error);
  const story = html`${stories}<p>${state} <a href="/console/runs/${run.id}">Open the run</a></p>${error}`;
  if (calls.some(({ error }) => error !== undefined)) return { tone: 'bad', story };
  return { tone: tone === 'good' && approval.status !== 'approved' ? 'plain' : tone, story };
}

function stateOf(visit: Visit, { agent, status, skipped, error, finishedAt }: RunDetails): [Tone, Html | string] {
  const stranded = !finishedAt && lacking(visit, agent);
  if (stranded) return ['warn', stranded];
  if (status === 'failed') return ['bad', 'The run failed.'];
  if (status === 'waiting') return ['warn', 'The run waits for another decision, or for its sender.'];
  if (status !== 'done') return ['busy', error ? 'The run met an error, and will try again.' : 'The run is under way.'];
  if (skipped === undefined) return ['good', 'The run has finished.'];
  return ['warn', skipped === 'cancelled' ? 'The run was cancelled.' : 'The run was skipped.'];
}

/** A tool's schema may have changed the input. Then each of its calls since the decision could be the one. */
export function callsOf({ id, status, tool, arguments: input }: Approval, { timeline }: RunDetails) {
  const decided = timeline.findIndex((event) => event.type === 'decision' && event.approvalId === id);
  if (status !== 'approved' || decided === -1) return [];
  const calls = timeline.slice(decided).flatMap((event) => (event.type === 'tool' && event.name === tool ? event : []));
  const exact = calls.filter((call) => call.input === clip(JSON.stringify(input ?? null)));
  // One that was cut off is repeated.
  const ended = exact.findIndex(({ output, error }) => (output ?? error) !== undefined);
  return exact.length > 0 ? exact.slice(0, ended + 1 || undefined) : calls;
}
