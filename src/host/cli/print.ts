import { reveal } from '../../text/reveal.js';
import { shorten } from '../../text/shorten.js';
import type { Run, RunDetails } from '../engine/admin/runs.js';
import type { Stats } from '../engine/admin/stats.js';
import { failedCall, type TimelineEvent } from '../engine/attempt/timeline.js';

const PREVIEW_CHARS = 40;

/** Chat text on one line, with nothing left in it that could steer a terminal. */
function safe(text: string): string {
  return reveal(text).replace(/[\n\t\u2028\u2029]+/g, ' ');
}

/** JSON leaves the later control characters as they are, and terminals obey those too. */
export function printJson(value: unknown): string {
  const escape = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\u2028\u2029\p{Bidi_Control}]/gu, escape);
}

export function runTable(runs: (Run | RunDetails)[]): string {
  const rows = runs.map((run) => {
    const { id, agent, status, createdAt, error, input, say } = run;
    return [
      id,
      time(createdAt),
      statusOf(run),
      agent,
      `${input.adapter} ${say ? '(staff)' : input.message.author.id}${input.scheduled ? ' (reminder)' : ''}`,
      shorten(input.message.text, PREVIEW_CHARS) +
        (status === 'failed' && error ? ` → ${shorten(error, PREVIEW_CHARS)}` : ''),
    ];
  });
  return table([['ID', 'RECEIVED', 'STATUS', 'AGENT', 'SENDER', 'MESSAGE'], ...rows]);
}

export function runDetails(run: RunDetails): string {
  const { input, usage, timeline, say, skipped, finishedAt } = run;
  const { author, text } = input.message;
  const person = author.name ? `${author.name} (${author.id})` : author.id;
  const facts = [
    ['Run', run.id],
    ['Status', statusOf(run)],
    ['Agent', run.agent],
    ['Chat', `${input.threadId} (${run.address})`],
    ['Sender', say ? `${say.by ?? ''} (staff)`.trim() : person],
    ['Received', time(run.createdAt)],
    [input.scheduled ? 'Reminder' : 'Message', text],
    ...(input.interaction ? [['Interaction', JSON.stringify(input.interaction)]] : []),
    ['Tokens', `${usage.inputTokens} in, ${usage.outputTokens} out`],
    ...(run.error ? [['Error', run.error]] : []),
  ];
  const events = timeline.map((event) => [time(event.at), event.type, describe(event)]);
  if (skipped === 'cancelled' && finishedAt) events.push([time(finishedAt), 'cancelled']);
  return `${table(facts)}\n\n${table(events)}`.trimEnd();
}

function statusOf(run: Run | RunDetails): string {
  const { status, skipped, dueAt, startedAt } = run;
  if (skipped) return `${status} (${skipped})`;
  if (dueAt) return `${status} (due ${time(dueAt)})`;
  if (startedAt) return `${status} (since ${time(startedAt)})`;
  return status === 'done' && 'timeline' in run && failedCall(run.timeline) ? 'done (a tool failed)' : status;
}

export function statsTable({ oldestQueuedMs, ...counts }: Stats): string {
  const rows = Object.entries(counts).map(([status, count]) => [status, `${count}`]);
  return table([...rows, ['oldest queued', counts.queued > 0 ? `${Math.round(oldestQueuedMs / 1000)} s` : '-']]);
}

function describe(event: TimelineEvent): string {
  switch (event.type) {
    case 'attempt':
      return `${event.number}${event.deaths ? ', after its process had died' : ''}`;
    case 'model':
      return `${event.usage.totalTokens} tokens`;
    case 'tool':
      return `${event.name} ${event.input} → ${event.error ?? event.output ?? '(no result)'}`;
    case 'send':
      return [event.text, ...(event.files ?? [])].join(' ');
    case 'approval':
    case 'question':
      return event.text;
    case 'answer':
      return [event.status, event.option, event.runId && `(run ${event.runId})`].filter(Boolean).join(' ');
    case 'answered':
      return `run ${event.runId}`;
    case 'decision':
      return `${event.status}${event.by ? ` by ${event.by.name ?? event.by.id}` : ''}`;
    case 'error':
      if (event.retried) return `${event.error} (the run failed, and was retried)`;
      return `${event.error}${event.retryAt ? ` (next try at ${time(new Date(event.retryAt))})` : ''}`;
  }
}

/** The last column is not padded, so it can hold any script. */
function table(unsafe: string[][]): string {
  const rows = unsafe.map((row) => row.map(safe));
  const width = (column: number) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, column) => width(column)).slice(0, -1) ?? [];
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).join('\n');
}

/** Local time, year first. */
function time(date: Date): string {
  return date.toLocaleString('sv');
}
