import type { Json } from '../../../core/messages.js';
import type { Usage } from '../../../pipeline/execution-context.js';
import type { Decision } from '../../stores/store.js';

/** Something that happened in a run. Long texts are cut, and end in `…`. More types may come. */
export type Happening =
  /** `deaths` counts the processes that died with the run since the attempt before. */
  | { type: 'attempt'; number: number; deaths?: number }
  | { type: 'model'; text: string; usage: Usage }
  /** `input` and `output` are JSON texts. */
  | { type: 'tool'; name: string; input: string; output?: string; error?: string }
  /** `address` is there if it went to another chat. */
  | { type: 'send'; text: string; files?: string[]; address?: string }
  | { type: 'approval'; approvalId: string; text: string }
  | ({ type: 'decision'; approvalId: string } & Omit<Decision, 'at'>)
  /** It ended the attempt. `retryAt` is an ISO date, and there if another was to follow. */
  | { type: 'error'; error: string; outage?: boolean; retryAt?: string };

export type TimelineEvent = Happening & { at: Date };
type Stored = Happening & { at: number; key?: string };

const TEXT_MAX_CHARS = 2000;
/** An outage of an hour comes to about this many attempts and errors. */
const KEPT_TRIES = 200;

/** A run's story so far. It is stored with each attempt's ending, so it costs no write of its own. */
export class Timeline {
  readonly #events: Stored[];

  constructor(stored: Json | undefined) {
    this.#events = readStored(stored);
  }

  /** With a `key`, what a replay comes to again is noted only if the attempt that did it has died unrecorded. */
  note(happening: Happening, at: number, key?: string, replayed = true): void {
    if (key && replayed && this.#events.some((event) => event.key === key)) return;
    // A decision is heard of only in the attempt that it leads to.
    const place = happening.type === 'decision' ? this.#events.findLastIndex(({ type }) => type === 'attempt') : -1;
    this.#events.splice(place === -1 ? this.#events.length : place, 0, { at, key, ...happening });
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

export function readTimeline(stored: Json | undefined): { timeline: TimelineEvent[]; usage: Usage } {
  const timeline = readStored(stored).map((event) => {
    const { key: _, at, ...happening } = event;
    return { ...happening, at: new Date(at) };
  });
  const sum = (kind: keyof Usage) =>
    timeline.reduce((sum, event) => sum + (event.type === 'model' ? (event.usage?.[kind] ?? 0) : 0), 0);
  return {
    timeline,
    usage: { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens'), totalTokens: sum('totalTokens') },
  };
}

/** It is only a story, so a damaged part is left out and fails nothing. */
function readStored(stored: Json | undefined): Stored[] {
  return Array.isArray(stored) ? (stored.filter((event) => typeof Object(event).at === 'number') as Stored[]) : [];
}
