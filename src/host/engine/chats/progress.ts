import type { ChatStatus, RunProgress } from '../../../core/chats.js';
import type { JournalEntry } from '../../stores/journal.js';
import type { PlacedMessage } from '../../stores/messages.js';
import { holds } from '../../stores/pauses.js';
import type { RunRecord } from '../../stores/runs.js';
import type { Store } from '../../stores/store.js';
import { positions } from '../attempt/positions.js';
import { askerIn } from '../attempt/timeline.js';
import { byPlace, fromSent, toEntry } from './transcript.js';

// What a person who reads a chat from its transcript is told of its runs, and may do with them.

/** `goesOnAs` is the run itself, or for the answer to a question the run that asked. */
export type Followed = { run: RunRecord; goesOnAs: RunRecord; sent: PlacedMessage[] };

async function findRuns(store: Store, runId: string): Promise<Omit<Followed, 'sent'> | undefined> {
  const run = await store.getRun(runId);
  const askerId = run?.skipped === 'answered' && askerIn(run.timeline);
  return run && { run, goesOnAs: (askerId && (await store.getRun(askerId))) || run };
}

export async function readFollowed(store: Store, runId: string): Promise<Followed | undefined> {
  // The status first: a run ends only once all that it has sent is stored.
  const found = await findRuns(store, runId);
  if (!found) return undefined;
  const { run, goesOnAs } = found;
  const sent = await store.messagesOf(run, { inTranscript: true });
  const ofAsker = goesOnAs === run ? [] : await store.messagesOf(goesOnAs, { inTranscript: true });
  return { ...found, sent: [...sent, ...ofAsker.filter(({ place }) => place[0] >= run.seq)] };
}

export function toProgress({ run, goesOnAs, sent }: Followed): RunProgress {
  const entriesOf = (messages: PlacedMessage[]) => fromSent(messages, run.request.address).sort(byPlace).map(toEntry);
  return {
    status: goesOnAs.status,
    text: run.request.input?.message?.text ?? '',
    sent: entriesOf(sent.filter(({ progress }) => !progress.beforeRetry)),
    // A stream's updates are not recorded as posts.
    writing: entriesOf(sent.filter(({ progress }) => progress.posts.length === 0))[0]?.id,
  };
}

export async function readStatus(store: Store, address: string, now: number): Promise<ChatStatus> {
  const [all, pause] = await Promise.all([store.openRunsIn(address), store.pauseOf(address)]);
  const runs = all.filter(({ request }) => !request.say);
  const underWay = runs.filter(({ status }) => status === 'queued' || status === 'running');
  const waiting = runs.filter(({ status }) => status === 'waiting');
  const states: [ChatStatus['state'], boolean][] = [
    ['staff', holds(pause, now)],
    ['retrying', underWay.some(({ attempts, error }) => attempts > 0 && error !== undefined)],
    ['working', underWay.length > 0],
    ['question', waiting.some(({ asksSender }) => asksSender)],
    ['approval', waiting.length > 0],
    ['failed', runs.some(({ status, request }) => status === 'failed' && !request.triggered)],
  ];
  return {
    state: states.find(([, isSo]) => isSo)?.[0] ?? 'idle',
    progress: underWay.find(({ temporary }) => temporary)?.temporary,
    runIds: underWay.map(({ id }) => id),
  };
}

export async function retryForSender(store: Store, runId: string): Promise<'retried' | 'refused' | 'not failed'> {
  const run = (await findRuns(store, runId))?.goesOnAs;
  // Of the cancelled runs, only one that was dismissed keeps its error.
  if (run?.skipped === 'cancelled' && run.error !== undefined) return 'refused';
  if (run?.status !== 'failed') return 'not failed';
  let isRefused = false;
  const isQueued = await store.retry(run.id, (journal) => !(isRefused = hasCutOffOnce(journal)));
  return isQueued ? 'retried' : isRefused ? 'refused' : 'not failed';
}

/** A retry would do that work again, and only the owner can find out whether it took effect. */
function hasCutOffOnce(journal: JournalEntry[]): boolean {
  const done = new Set(journal.flatMap(({ kind, position }) => (/^(step-)?once$/.test(kind) ? position : [])));
  return journal.some(
    ({ kind, position, value }) =>
      kind === 'begun' && value !== null && positions.isOnce(position) && !done.has(position),
  );
}
