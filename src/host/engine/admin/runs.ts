import { z } from 'zod';
import type { Clock } from '../../../core/clock.js';
import { ValidationError } from '../../../core/errors.js';
import type { RunRequest } from '../../../core/host.js';
import { checkOptions, countSchema, nameSchema } from '../../../core/options.js';
import type { Usage } from '../../../pipeline/execution-context.js';
import { RUN_STATUSES, type RunQuery, type RunRecord, type RunStatus } from '../../stores/runs.js';
import { readTimeline, type TimelineEvent } from '../attempt/timeline.js';
import { blankRequest, isSoundRequest } from '../damage.js';
import { isDigest } from '../identifiers.js';
import type { UseStore } from '../store-handle.js';
import { type ChatList, createChatList } from './chat-list.js';
import { type Found, searchRuns } from './search.js';

export interface Run extends RunRequest {
  id: string;
  status: RunStatus;
  /** How many attempts have ended. */
  attempts: number;
  /** Why the last attempt failed. */
  error?: string;
  /** Why a run that is done was not answered: a step's name, the reason that it gave, or `cancelled`. */
  skipped?: string;
  /** When it was stored, or for a scheduled run, when it fell due. */
  createdAt: Date;
  /** Only while it is scheduled, or waits for its chat's pause to end. */
  dueAt?: Date;
  /** Only while it is running: when the attempt began. */
  startedAt?: Date;
  finishedAt?: Date;
}

export interface RunDetails extends Run {
  /** The tokens of all its attempts. */
  usage: Usage;
  /** Oldest first. An attempt's part is added when that attempt ends, and as each tool call begins. Texts are cut at 2,000 characters. */
  timeline: TimelineEvent[];
}

export interface Runs {
  /** Throws if the run named by `after` has been pruned. */
  list(query?: RunQuery): Promise<Run[]>;
  /** @internal A search that reads about `most` runs at most, and says where it stopped. */
  search(query: RunQuery, most: number): Promise<Found<Run>>;
  /** @internal */
  readonly chats: ChatList;
  get(id: string): Promise<RunDetails | undefined>;
  /** Queues a failed run again, with fresh attempts. What it had finished is not repeated. */
  retry(id: string): Promise<void>;
  /** Aborts an unfinished run, wherever it is, or dismisses a failed one. It sends nothing more, and ends `done`, skipped as `cancelled`. */
  cancel(id: string): Promise<void>;
}

const SEARCH_MAX_CHARS = 1000;
const querySchema = z.strictObject({
  agent: nameSchema.optional(),
  status: z.enum(RUN_STATUSES).optional(),
  address: z.string().min(1).optional(),
  authorId: z.string().min(1).optional(),
  search: z.string().max(SEARCH_MAX_CHARS).optional(),
  order: z.enum(['oldest', 'newest']).optional(),
  limit: countSchema.optional(),
  after: z.custom(isDigest, "expected a run's id").optional(),
});

export function createRuns(use: UseStore, abortRuns: (ids: string[]) => void, clock: Clock, retentionMs: number): Runs {
  async function search(query: RunQuery, most: number): Promise<Found<Run>> {
    checkOptions('runs.list', querySchema, query, ValidationError);
    const { runs, stoppedAt } = await use((store) => searchRuns(store, { ...query, limit: query.limit ?? 100 }, most));
    return { runs: runs.map(toRun), stoppedAt: stoppedAt && toRun(stoppedAt) };
  }

  return {
    list: async (query = {}) => (await search(query, Infinity)).runs,
    search,
    chats: createChatList(use, clock, retentionMs),
    async get(id) {
      if (!isDigest(id)) return undefined;
      return use(async (store) => {
        const run = await store.getRun(id);
        return (
          run && { ...toRun(run), ...readTimeline(run, await store.messagesOf(run), await store.approvalsOf(run)) }
        );
      });
    },
    async retry(id) {
      const queued = isDigest(id) && (await use((store) => store.retry(id)));
      if (!queued) throw new ValidationError('runs.retry: no failed run has this id.');
    },
    async cancel(id) {
      const cancelled = isDigest(id) && (await use((store) => store.cancel(id, clock.now())));
      if (!cancelled) throw new ValidationError('runs.cancel: no queued, running, waiting or failed run has this id.');
      abortRuns([id]);
    },
  };
}

function toRun(record: RunRecord): Run {
  const { seq: _, request, createdAt, dueAt, startedAt, finishedAt, ...state } = record;
  return {
    ...(isSoundRequest(request) ? request : blankRequest(request.agent)),
    ...state,
    createdAt: new Date(createdAt),
    ...(dueAt !== undefined && { dueAt: new Date(dueAt) }),
    ...(startedAt !== undefined && { startedAt: new Date(startedAt) }),
    finishedAt: finishedAt === undefined ? undefined : new Date(finishedAt),
  };
}
