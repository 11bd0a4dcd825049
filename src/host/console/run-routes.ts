import { Hono } from 'hono';
import { ValidationError } from '../../core/errors.js';
import type { Engine } from '../engine/engine.js';
import type { Site } from '../http/site.js';
import type { RunQuery } from '../stores/store.js';
import type { ChatNames } from './chat-names.js';
import { runPage } from './pages/run.js';
import { runsPage } from './pages/runs.js';
import { readPage } from './paging.js';
import { missing, refuse } from './refuse.js';
import { readFilter, toQuery } from './run-filter.js';
import { type Ctx, type Env, link } from './visit.js';

const NO_SUCH = 'There is no such run. It may have been pruned or erased.';
const BATCH = 200;

export function runRoutes({ engine, report }: Site, chatName: ChatNames): Hono<Env> {
  const { runs } = engine;
  const agents = engine.agents.map(({ name }) => name);
  const routes = new Hono<Env>();

  routes.get('/', async (c) => {
    const filter = readFilter(c.req.query());
    const retried = /^\d{1,9}$/.exec(c.req.query('retried') ?? '')?.map(Number)[0];
    try {
      const query = { ...toQuery(filter), order: 'newest' } as const;
      const page = await readPage(c.req.query('after'), (part) => runs.list({ ...query, ...part }));
      return await c.html(runsPage(c.var.visit, { filter, agents, page, retried }));
    } catch (error) {
      if (!(error instanceof ValidationError)) throw error;
      return c.html(runsPage(c.var.visit, { filter, agents, problem: error.message }), 400);
    }
  });

  routes.post('/retry', async (c) => {
    let retried = 0;
    try {
      for await (const id of failedRuns(engine, toQuery(readFilter(c.req.query())))) {
        if (await took(runs.retry(id))) retried++;
      }
    } catch (cause) {
      if (retried === 0 && cause instanceof ValidationError) return refuse(c, 400, 'bad-filter');
      if (retried === 0) throw cause;
      report(new Error('The console could not retry all the runs of a filter.', { cause }));
      return refuse(c, 503, 'partly');
    }
    return c.redirect(link(c.var.visit.here, { retried: `${retried}` }), 303);
  });

  routes.get('/:id', async (c) => {
    const run = await runs.get(c.req.param('id'));
    if (!run) return missing(c, NO_SUCH, '/console/runs');
    return c.html(runPage(c.var.visit, run, await chatName(run), new Date(Number(c.req.query('changed')))));
  });

  // A second click finds the run retried or cancelled, which is what it asked for.
  routes.post('/:id/retry', async (c) => {
    const id = c.req.param('id');
    if (!(await took(runs.retry(id))) && !(await runs.get(id))) return refuse(c, 404, 'finished', NO_SUCH);
    return showChange(c);
  });
  routes.post('/:id/cancel', async (c) => {
    const id = c.req.param('id');
    if (await took(runs.cancel(id))) return showChange(c);
    const run = await runs.get(id);
    if (!run) return refuse(c, 404, 'finished', NO_SUCH);
    const isCancelled = run.skipped === 'cancelled' || !run.finishedAt;
    return isCancelled ? showChange(c) : refuse(c, 409, 'finished');
  });
  return routes;
}

const showChange = (c: Ctx) => c.redirect(link(c.var.visit.here, { changed: c.var.visit.now }), 303);

/** Oldest first, as they were meant to run. Runs that come meanwhile are left, so that it ends. */
async function* failedRuns({ runs, clock }: Engine, filter: RunQuery): AsyncGenerator<string> {
  if (filter.status && filter.status !== 'failed') return;
  const asked = clock.now();
  let after: string | undefined;
  do {
    const batch = await runs.list({ ...filter, status: 'failed', limit: BATCH, after });
    const due = batch.filter(({ createdAt }) => createdAt.getTime() <= asked);
    for (const { id } of due) yield id;
    after = due.length > 0 ? batch[BATCH - 1]?.id : undefined;
  } while (after);
}

/** False if the run was in no state for it. */
async function took(action: Promise<void>): Promise<boolean> {
  try {
    await action;
    return true;
  } catch (error) {
    if (error instanceof ValidationError) return false;
    throw error;
  }
}
