import { z } from 'zod';
import type { Clock } from '../../../core/clock.js';
import { ValidationError } from '../../../core/errors.js';
import type { RunRequest } from '../../../core/host.js';
import { checkOptions, countSchema, nameSchema } from '../../../core/options.js';
import type { Usage } from '../../../pipeline/execution-context.js';
import { RUN_STATUSES, type RunQuery, type RunRecord, type RunStatus, type StoreHooks } from '../../stores/store.js';
import { readTimeline, type TimelineEvent } from '../attempt/timeline.js';
import { blankRequest, isSoundRequest } from '../damage.js';
import { isDigest } from '../identifiers.js';
import type { UseStore } from '../store-handle.js';

export interface Run extends RunRequest {
  id: string;
  status: RunStatus;
  /** How many attempts have ended. */
  attempts: number;
  /** Why the last attempt failed. */
  error?: string;
  /** Why a run that is done was not answered: a step's name, the reason that it gave, or `cancelled`. */
  skipped?: string;
  createdAt: Date;
  finishedAt?: Date;
}

export interface RunDetails extends Run {
  /** The tokens of all its attempts. */
  usage: Usage;
  /** Oldest first. An attempt's part is added when that attempt ends, and as each tool call begins. */
  timeline: TimelineEvent[];
}

export interface Runs {
  list(query?: RunQuery): Promise<Run[]>;
  get(id: string): Promise<RunDetails | undefined>;
  /** Queues a failed run again, with fresh attempts. What it had finished is not repeated. */
  retry(id: string): Promise<void>;
  /** Aborts an unfinished run, wherever it is. It sends nothing more, and ends `done`, skipped as `cancelled`. */
  cancel(id: string): Promise<void>;
}

const querySchema = z.strictObject({
  agent: nameSchema.optional(),
  status: z.enum(RUN_STATUSES).optional(),
  address: z.string().min(1).optional(),
  authorId: z.string().min(1).optional(),
  order: z.enum(['oldest', 'newest']).optional(),
  limit: countSchema.optional(),
  after: z.custom(isDigest, "expected a run's id").optional(),
});

export function createRuns(use: UseStore, hooks: Required<StoreHooks>, clock: Clock): Runs {
  return {
    async list(query = {}) {
      checkOptions('runs.list', querySchema, query, ValidationError);
      const records = await use((store) => store.listRuns({ ...query, limit: query.limit ?? 100 }));
      return records.map(toRun);
    },
    async get(id) {
      const found = isDigest(id) ? await use((store) => store.getRun(id)) : undefined;
      if (!found) return undefined;
      const { timeline, ...record } = found;
      return { ...toRun(record), ...readTimeline(timeline) };
    },
    async retry(id) {
      const queued = isDigest(id) && (await use((store) => store.retry(id)));
      if (!queued) throw new ValidationError('runs.retry: no failed run has this id.');
      hooks.wake();
    },
    async cancel(id) {
      const cancelled = isDigest(id) && (await use((store) => store.cancel(id, clock.now())));
      if (!cancelled) throw new ValidationError('runs.cancel: no queued, running or waiting run has this id.');
      hooks.cancelled([id]);
    },
  };
}

function toRun({ request, createdAt, finishedAt, ...state }: RunRecord): Run {
  return {
    ...(isSoundRequest(request) ? request : blankRequest(request.agent)),
    ...state,
    createdAt: new Date(createdAt),
    finishedAt: finishedAt === undefined ? undefined : new Date(finishedAt),
  };
}
