import { setImmediate } from 'node:timers/promises';
import type { Clock } from '../../../core/clock.js';
import { holds, type Pause } from '../../stores/pauses.js';
import type { RunRecord } from '../../stores/runs.js';
import type { Store } from '../../stores/store.js';
import { readTranscript } from '../chats/transcript.js';
import { conversationIdOf } from '../identifiers.js';
import type { ConversationKey } from '../options.js';
import type { UseStore } from '../store-handle.js';
import { type ChatQuery, findChats, type Hit, type Mark, type Said, saidIn } from './find-chats.js';

/** How many of a chat's runs tell what it is: the first number will mostly do. Up to 100 may be reminders. */
const LOOKED_AT = [10, 200] as const;

export interface ChatSummary {
  channel?: string;
  address: string;
  /** Whom it is with, if it is a direct chat. */
  person?: string;
  /** Who wrote last, if no run tells what kind of chat it is. */
  writer?: string;
  /** What a search found, or else what people said last. */
  said?: Said;
  /** In the list of all chats, the time that gives it its place. */
  at?: Date;
  pause?: { reason?: string; since: Date };
  /** It is paused, and someone in it has no answer. */
  isWaiting: boolean;
}

export type ChatList = ReturnType<typeof createChatList>;

/** The console's lists of chats. */
export function createChatList(use: UseStore, clock: Clock, retentionMs: number) {
  return {
    retentionMs,

    /** Whether an agent has a memory of one of these. It outlasts the runs. */
    isRemembered: (conversations: ConversationKey[]): Promise<boolean> =>
      use((store) => store.hasTurns(conversations.map((key) => conversationIdOf(key.agent, key)))),

    page: (query: ChatQuery): Promise<{ items: (ChatSummary & Mark)[]; stoppedAt?: Mark }> =>
      use(async (store) => {
        const { items, stoppedAt } = await findChats(store, query);
        const complete = async ({ said, ...hit }: Hit & Mark) => {
          const pause = await store.pauseOf(hit.address);
          const summary = await summarize(store, hit.address, holds(pause, clock.now()) ? pause : undefined);
          return { ...summary, ...hit, said: said ?? summary.said };
        };
        return { items: await Promise.all(items.map(complete)), stoppedAt };
      }),

    /** Those that wait come first, and then the longest paused. */
    paused: (): Promise<ChatSummary[]> =>
      use(async (store) => {
        const chats: ChatSummary[] = [];
        for (const pause of await store.pauses(clock.now())) {
          chats.push(await summarize(store, pause.address, pause));
          await setImmediate();
        }
        return chats.sort((a, b) => Number(b.isWaiting) - Number(a.isWaiting));
      }),
  };
}

const isOfPerson = (run: RunRecord) => !run.request.say && saidIn(run) !== undefined;

async function summarize(store: Store, address: string, pause: Pause | undefined): Promise<ChatSummary> {
  let runs: RunRecord[] = [];
  for (const limit of LOOKED_AT) {
    runs = await store.listRuns({ address, order: 'newest', limit });
    if (runs.length < limit || runs.some(isOfPerson)) break;
  }
  const input = runs.find(isOfPerson)?.request.input;
  // Intake may have dealt with all of its messages.
  const rows = input ? [] : await store.messagesAt(address, [Number.MAX_SAFE_INTEGER, 0], 10);
  const row = rows.find(({ shown }) => shown?.person);
  return {
    address,
    channel: runs[0]?.request.channel ?? row?.target?.channel,
    writer: row?.shown?.person?.name,
    person: input?.event === 'direct' ? input.message.author.name : undefined,
    said: runs.map(saidIn).find(Boolean),
    pause: pause && { reason: pause.reason, since: new Date(pause.since) },
    isWaiting: pause !== undefined && (await isWaiting(store, runs, pause)),
  };
}

/** Whether, since staff's last answer, the chat was handed over or a message was left without the bot's answer. */
async function isWaiting(store: Store, newestFirst: RunRecord[], pause: Pause): Promise<boolean> {
  const lastMessage = newestFirst.find(isOfPerson);
  for (const run of newestFirst) {
    const { id, request, status, skipped, finishedAt } = run;
    if (request.say && status !== 'failed' && skipped === undefined && !(await isUndelivered(store, run))) return false;
    if (id === pause.runId) return true;
    if (!isOfPerson(run)) continue;
    if (skipped === 'paused' && (run === lastMessage || (finishedAt ?? 0) >= pause.since)) return true;
    if (run === lastMessage && status !== 'done' && status !== 'waiting') return true;
  }
  return false;
}

async function isUndelivered(store: Store, { id, request }: RunRecord): Promise<boolean> {
  const entries = await readTranscript(store, request.address, LOOKED_AT[0]);
  return entries.some(({ runId, undelivered }) => runId === id && undelivered);
}
