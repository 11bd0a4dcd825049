import { setTimeout } from 'node:timers/promises';
import type { Answer } from './answer.js';
import type { Said } from './messages.js';
import { type ServeContext, sleep } from './public.js';

/** In real time, since a test's clock stands still. */
const OUTAGE_WAIT_MS = 1000;
/** Each update goes through all that was sent, so after so many messages the next one waits a millisecond longer. */
const MESSAGES_PER_MS = 10;
const KEEP_ALIVE_MS = 15_000;

export interface Followed {
  threadId: string;
  runIds: string[];
  /** What intake steps have sent, and whether one refused the message. */
  sent?: Said[];
  isRefused?: boolean;
  /** The ids of the runs' entries that the page already has. */
  known?: Set<string>;
}

/** Streams what some runs send, until each has ended or waits. It never rejects. */
export async function follow(answer: Answer, followed: Followed, context: ServeContext): Promise<void> {
  const { threadId, runIds, sent = [], known, isRefused } = followed;
  const fromIntake = sent.map((said, index) => ({ ...said, id: `intake-${index}` }));
  answer.show(fromIntake);
  const over = new AbortController();
  for (const signal of [answer.ended, context.stopping]) {
    if (signal.aborted) over.abort();
    signal.addEventListener('abort', () => over.abort(), { signal: over.signal });
  }
  const next = context.follow(threadId, runIds, over.signal);

  while (!answer.ended.aborted) {
    // A stop lets runs finish first, so one more read may find the whole answer.
    const isLastRead = context.stopping.aborted;
    const { runs, status } = (await next().catch(() => undefined)) ?? {};
    const said = runs?.flatMap((run) => run?.sent ?? []);
    if (said) answer.show([...fromIntake, ...said.filter(({ id }) => !known?.has(id))]);
    if (status) answer.showStatus(status);
    const statuses = runs?.map((run) => run?.status);
    const isOver = statuses?.every((status) => status !== 'queued' && status !== 'running');
    if (isOver || isLastRead) {
      answer.needsReload ||= !isOver;
      return answer.end({ failed: statuses?.includes('failed') || isRefused });
    }
    const waitMs = said ? said.length / MESSAGES_PER_MS : OUTAGE_WAIT_MS;
    if (waitMs >= 1) await setTimeout(waitMs, undefined, { signal: over.signal }).catch(() => {});
  }
}

/** Keeps a stream's connection open, and ends it after `lifeMs`, even if a read hangs. */
export async function limitLife(answer: Answer, lifeMs: number, { clock }: ServeContext): Promise<void> {
  for (let leftMs = lifeMs; leftMs > 0; leftMs -= KEEP_ALIVE_MS) {
    if (!(await sleep(clock, Math.min(leftMs, KEEP_ALIVE_MS), answer.ended))) return;
    answer.keepAlive();
  }
  answer.needsReload = true;
  answer.end();
}
