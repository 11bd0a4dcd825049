import { Hono } from 'hono';
import { ValidationError } from '../../core/errors.js';
import type { Approval } from '../engine/approvals/approvals.js';
import type { Engine } from '../engine/engine.js';
import type { ChatNames } from './chat-names.js';
import { approvalPage } from './pages/approval.js';
import { historyPage, inputOf, pendingPage } from './pages/approvals.js';
import { PAGE_SIZE, readPage } from './paging.js';
import { missing, refuse } from './refuse.js';
import type { Env } from './visit.js';

const NO_SUCH = 'There is no such approval. It may have been pruned.';

export function approvalRoutes({ approvals, runs }: Engine, chatName: ChatNames): Hono<Env> {
  const routes = new Hono<Env>();

  routes.get('/', async (c) => {
    const search = c.req.query('q')?.trim() ?? '';
    const all = await approvals.list();
    const found = search ? all.filter(matching(search)) : all;
    const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
    const page = Math.min(Math.max(1, Math.trunc(Number(c.req.query('page'))) || 1), pages);
    const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
    return c.html(pendingPage(c.var.visit, { shown, search, found: found.length, total: all.length, page, pages }));
  });

  routes.get('/history', async (c) => {
    const page = await readPage(c.req.query('after'), (query) => approvals.history(query));
    return c.html(historyPage(c.var.visit, page));
  });

  routes.get('/:id', async (c) => {
    const approval = await approvals.get(c.req.param('id'));
    if (!approval) return missing(c, NO_SUCH, '/approvals');
    const [run, chat] = await Promise.all([runs.get(approval.runId), chatName(approval)]);
    return c.html(approvalPage(c.var.visit, approval, run, chat));
  });

  routes.post('/:id', async (c) => {
    const id = c.req.param('id');
    const { decision, option } = c.var.form;
    if (decision !== 'approve' && decision !== 'deny') return refuse(c, 400, 'undecided');
    try {
      await (decision === 'approve' ? approvals.approve(id, { option }) : approvals.deny(id));
    } catch (error) {
      if (!(error instanceof ValidationError)) throw error;
      const approval = await approvals.get(id);
      if (!approval) return refuse(c, 404, 'late', NO_SUCH);
      if (approval.status === 'pending') {
        const lacksOption = decision === 'approve' && approval.options?.every(({ id }) => id !== option);
        return refuse(c, 400, lacksOption ? 'no-option' : 'late', error.message);
      }
      // The second click of a double one asks for what is already so.
      const same = decision === 'deny' ? approval.status === 'denied' : isApprovedAs(approval, option);
      if (!same) return refuse(c, 409, 'late', error.message);
    }
    return c.redirect(`/approvals/${id}`, 303);
  });
  return routes;
}

const isApprovedAs = (approval: Approval, option?: string) =>
  approval.status === 'approved' && approval.option === option;

/** Without case, accents or width. */
const fold = (text: string) => text.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase();

function matching(search: string): (approval: Approval) => boolean {
  const words = fold(search).split(/\s+/);
  return (approval) => {
    const { author, agent, tool, title } = approval;
    const text = fold([author.name, author.id, agent, tool ?? title, inputOf(approval)].join(' '));
    return words.every((word) => text.includes(word));
  };
}
