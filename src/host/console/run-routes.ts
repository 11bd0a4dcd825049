import { Hono } from 'hono';
import { unlessInvalid, ValidationError } from '../../core/errors.js';
import type { Run } from '../engine/admin/runs.js';
import type { Engine } from '../engine/engine.js';
import type { Site } from '../http/site.js';
import type { RunQuery } from '../stores/runs.js';
import type { ChatNames } from './chat-names.js';
import { actOnce } from './once.js';
import { runPage } from './pages/run.js';
import { runsPage } from './pages/runs.js';
import { type Listed, readPage } from './paging.js';
import { missing, refuse } from './refuse.js';
import { type RunFilter, readFilter, toQuery } from './run-filter.js';
import { type Ctx, type Env, link } from './visit.js';

const NO_SUCH = 'There is no such run. It may have been pruned or erased.';
const BATCH = 200;
/** How many runs one request searches. */
const SEARCHED = 50_000;
const RUNLESS_SEARCHED = 2000;

export function runRoutes({ engine, report }: Site, chatName: ChatNames): Hono<Env> {
  const { runs, values } = engine;
  const routes = new Hono<Env>();

  async function list(query: RunQuery): Promise<Listed<Run>> {
    const found = query.search ? await runs.search(query, SEARCHED) : { runs: await runs.list(query) };
    // Only a run's timeline shows that a tool threw.
    const items = await Promise.all(found.runs.map(async (run) => (await runs.get(run.id)) ?? run));
    return { items, stoppedAt: found.stoppedAt };
  }

  routes.get('/', async (c) => {
    const filter = readFilter(c.req.query());
    const retried = /^(?:\d{1,9}|already)$/.exec(c.req.query('retried') ?? '')?.[0];
    try {
      const query = { ...toQuery(filter), order: 'newest' } as const;
      const page = await readPage(c.req.query('after'), (part) => list({ ...query, ...part }));
      const runless =
        isOnlySearch(filter) && page.isFirst
          ? await engine.searchRunless({ search: filter.q, limit: 5 }, RUNLESS_SEARCHED)
          : undefined;
      return await c.html(runsPage(c.var.visit, { filter, page, runless, retried, left: Number(c.req.query('left')) }));
    } catch (error) {
      if (!(error instanceof ValidationError)) throw error;
      return c.html(runsPage(c.var.visit, { filter, problem: error.message }), 400);
    }
  });

  routes.post('/retry', async (c) => {
    let retried = 0;
    let left = 0;
    async function retryAll(): Promise<string> {
      for await (const run of failedRuns(engine, toQuery(readFilter(c.req.query())))) {
        if (await isOvertaken(engine, run)) left++;
        else if (await succeeded(runs.retry(run.id))) retried++;
      }
      return `${retried}`;
    }
    try {
      const outcome = (await actOnce(c, values, retryAll)) ?? 'already';
      return c.redirect(link(c.var.visit.here, { retried: outcome, left }), 303);
    } catch (cause) {
      if (retried === 0 && cause instanceof ValidationError) return refuse(c, 400, 'bad-filter');
      if (retried === 0) throw cause;
      report(new Error('The console could not retry all the runs of a filter.', { cause }));
      return refuse(c, 503, 'partly');
    }
  });

  routes.get('/:id', async (c) => {
    const run = await runs.get(c.req.param('id'));
    if (!run) return missing(c, NO_SUCH, '/console/runs');
    return c.html(runPage(c.var.visit, run, await chatName(run), new Date(Number(c.req.query('changed')))));
  });

  // A second click finds the run retried or cancelled, which is what it asked for.
  routes.post('/:id/retry', async (c) => {
    const id = c.req.param('id');
    // The run may have failed again by then, and must not be retried twice.
    const retried = await actOnce(c, values, () => succeeded(runs.retry(id)));
    if (!retried && !(await runs.get(id))) return refuse(c, 404, 'finished', NO_SUCH);
    return showChange(c);
  });
  routes.post('/:id/cancel', async (c) => {
    const id = c.req.param('id');
    if (await succeeded(runs.cancel(id))) return showChange(c);
    const run = await runs.get(id);
    if (!run) return refuse(c, 404, 'finished', NO_SUCH);
    const isCancelled = run.skipped === 'cancelled' || !run.finishedAt;
    return isCancelled ? showChange(c) : refuse(c, 409, 'finished');
  });
  return routes;
}

const isOnlySearch = ({ q, ...others }: RunFilter) => q !== '' && !Object.values(others).some(Boolean);
const showChange = (c: Ctx) => c.redirect(link(c.var.visit.here, { changed: c.var.visit.now }), 303);

/** Oldest first, as they were meant to run. Runs that come meanwhile are left, so that it ends. */
async function* failedRuns({ runs, clock }: Engine, filter: RunQuery): AsyncGenerator<Run> {
  if (filter.status && filter.status !== 'failed') return;
  const asked = clock.now();
  let after: string | undefined;
  do {
    const batch = await runs.list({ ...filter, status: 'failed', order: 'oldest', limit: BATCH, after });
    const due = batch.filter(({ createdAt }) => createdAt.getTime() <= asked);
    yield* due;
    after = due.length > 0 ? batch[BATCH - 1]?.id : undefined;
  } while (after);
}

/** Whether it is an answer of staff, and the chat has had a later one. Sent now, it would pass for the last word. */
async function isOvertaken({ runs }: Engine, { id, say, address }: Run): Promise<boolean> {
  if (!say) return false;
  const later = await runs.list({ address, after: id, limit: BATCH });
  return later.length === BATCH || later.some(isAnswer);
}

function isAnswer({ say, triggered, status, skipped }: Run): boolean {
  return skipped === undefined && (say ? status !== 'failed' : !triggered && status === 'done');
}

/** Nothing if the run was in no state for the action. */
const succeeded = (action: Promise<void>) => action.then(() => true, unlessInvalid);
