import type { Clock } from '../../../core/clock.js';
import type { Json } from '../../../core/messages.js';
import type { Usage } from '../../../pipeline/execution-context.js';
import type { ApprovalRecord, Decision } from '../../stores/approvals.js';
import type { StoredMessage } from '../../stores/messages.js';
import { positions } from './positions.js';

/** Something that happened in a run. Long texts are cut, and end in `…`. More types may come. */
export type RunEvent =
  /** `deaths` counts the processes that died with the run since the attempt before. */
  | { type: 'attempt'; number: number; deaths?: number }
  | { type: 'model'; text: string; usage: Usage }
  /**
   * `input` and `output` are JSON texts. A call that has not ended has no `output` or `error`.
   * With `denied`, the `error` only says that a step held it back, or that its approval was denied or expired.
   */
  | { type: 'tool'; name: string; input: string; output?: string; error?: string; denied?: true }
  /** `address` is there if it went to another chat. */
  | { type: 'send'; text: string; files?: string[]; address?: string }
  | { type: 'approval'; approvalId: string; text: string }
  | ({ type: 'decision'; approvalId: string } & Omit<Decision, 'at' | 'runId' | 'paused'>)
  | { type: 'question'; text: string }
  /** What became of a question to the sender. `runId` is the run of the message that answered it. */
  | { type: 'answer'; status: 'answered' | 'expired' | 'withdrawn'; option?: string; runId?: string }
  /** Its message has answered a question of the run `runId`. */
  | { type: 'answered'; runId: string }
  /**
   * It ended the attempt. `retryAt` is an ISO date, and there if another was to follow.
   * Without it the run failed, and `retried` says that `runs.retry` then queued it again.
   */
  | { type: 'error'; error: string; outage?: boolean; retryAt?: string; retried?: true };

export type TimelineEvent = RunEvent & { at: Date };
/** A send is noted only by its key, and a decision without its approver: the message and the approval have the rest. */
type Noted = Exclude<RunEvent, { type: 'send' }> | { type: 'send' };
type Stored = Noted & { at: number; key?: string };

const TEXT_MAX_CHARS = 2000;
/** How many attempts and errors are kept. An outage of an hour makes about this many. */
const KEPT_TRIES = 200;

/** What a run has done so far, for people to read. It is stored with each attempt's ending, and as a tool call begins. */
export class Timeline {
  readonly #events: Stored[];
  readonly #clock: Clock;

  constructor(stored: Json | undefined, clock: Clock) {
    this.#events = readStored(stored);
    this.#clock = clock;
  }

  note(happening: Noted, key?: string, at = this.#clock.now()): void {
    // A decision is read during the attempt that it led to, but was made before that began.
    const isDecision = happening.type === 'decision' || happening.type === 'answer';
    const index = isDecision ? this.#events.findLastIndex(({ type }) => type === 'attempt') : -1;
    this.#events.splice(index === -1 ? this.#events.length : index, 0, { at, key, ...happening });
  }

  /** For what each replay passes again. It is missing only if the attempt that did it died before its ending. */
  noteOnce(happening: Noted, key: string, at?: number): void {
    if (!this.#events.some((event) => event.key === key)) this.note(happening, key, at);
  }

  /** Gives the latest tool call with this key its result. */
  noteResult(call: RunEvent & { type: 'tool' }, key: string): void {
    const begun = this.#events.findLast((event) => event.key === key);
    if (begun) Object.assign(begun, call);
    else this.note(call, key);
  }

  /** Takes back the latest event with this key. */
  retract(key: string): void {
    const index = this.#events.findLastIndex((event) => event.key === key);
    if (index !== -1) this.#events.splice(index, 1);
  }

  toJson(): Json {
    const isTry = ({ type }: Stored) => type === 'attempt' || type === 'error';
    let surplus = this.#events.filter(isTry).length - KEPT_TRIES;
    return this.#events.filter((event, index) => index < 2 || !isTry(event) || surplus-- <= 0) as Json;
  }
}

export function clip(text: string): string {
  return text.length > TEXT_MAX_CHARS ? `${text.slice(0, TEXT_MAX_CHARS).replace(/\p{Cs}$/u, '')}…` : text;
}

/** The first tool call that threw. The model is told of it, so its run may still end as done. */
export function failedCall(events: TimelineEvent[]) {
  return events.filter((event) => event.type === 'tool').find(({ error, denied }) => error !== undefined && !denied);
}

/** The run whose question this one has answered. */
export function askerIn(timeline: Json | undefined): string | undefined {
  return readStored(timeline).find((event) => event.type === 'answered')?.runId;
}

export function readTimeline(
  run: { timeline?: Json; attempts: number; request: { address: string } },
  messages: StoredMessage[],
  approvals: ApprovalRecord[],
): { timeline: TimelineEvent[]; usage: Usage } {
  const events = readStored(run.timeline);
  const lastAttempt = events.findLastIndex(({ type }) => type === 'attempt');
  const byKey = new Map(messages.map((message) => [positions.revision(message.position, message.revision), message]));
  const timeline = events.flatMap(({ key = '', at: time, ...event }, index): TimelineEvent | [] => {
    const at = new Date(time);
    if (event.type === 'send') {
      const { shown, target } = byKey.get(key) ?? {};
      if (!shown) return [];
      const files = shown.files && { files: shown.files.map(({ name }) => name) };
      const address = target?.address !== run.request.address && { address: target?.address };
      return { type: 'send', text: clip(shown.text), ...files, ...address, at };
    }
    const by = event.type === 'decision' && approvals.find(({ id }) => id === event.approvalId)?.decision?.by;
    // Only a retry, which sets the attempts to 0, lets a run go on after it has failed.
    const retried = event.type === 'error' && !event.retryAt && (index < lastAttempt || run.attempts === 0);
    return { ...event, ...(by && { by }), ...(retried && { retried }), at };
  });
  const sum = (kind: keyof Usage) =>
    timeline.reduce((sum, event) => sum + (event.type === 'model' ? (event.usage?.[kind] ?? 0) : 0), 0);
  return {
    timeline,
    usage: { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens'), totalTokens: sum('totalTokens') },
  };
}

/** No replay depends on the timeline, so a damaged event is left out and fails nothing. */
function readStored(stored: Json | undefined): Stored[] {
  return Array.isArray(stored) ? (stored.filter((event) => typeof Object(event).at === 'number') as Stored[]) : [];
}
