import { hash } from 'node:crypto';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { Site } from '../http/site.js';
import { approvalRoutes } from './approval-routes.js';
import { createChatNames } from './chat-names.js';
import { messagePage } from './pages/layout.js';
import { overviewPage } from './pages/overview.js';
import { ZONE_SCRIPT } from './pages/sign-in.js';
import { missing, refuse } from './refuse.js';
import { runRoutes } from './run-routes.js';
import { createSessions } from './sessions.js';
import { ownerOnly, signInRoutes } from './sign-in.js';
import { STYLE } from './style.js';
import { type Env, ROOTS, readForm, visitOf } from './visit.js';

const only = (source: string) => [`'sha256-${hash('sha256', source, 'base64')}'`];
const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: only(STYLE),
    scriptSrc: only(ZONE_SCRIPT),
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
  xFrameOptions: 'DENY',
  // With no-referrer a browser would also blank the Origin of our own forms.
  referrerPolicy: 'same-origin',
  strictTransportSecurity: false,
});

/** The console. Its links are posted in untrusted chats, so only the token lets anyone see or do anything. */
export function consoleRoutes(site: Site, ownerToken: string, rateLimit: MiddlewareHandler): Hono<Env> {
  const { engine, report } = site;
  const sessions = createSessions(ownerToken, engine.values);
  const signIn = signInRoutes(ownerToken, sessions, engine.clock);
  const chatName = createChatNames(site);
  const routes = new Hono<Env>();

  for (const root of ROOTS) {
    const all = `${root}/*`;
    routes.use(all, rateLimit, HEADERS, async (c, next) => {
      c.header('cache-control', 'no-store');
      c.set('visit', visitOf(c, engine.clock.now()));
      await next();
    });
    routes.post(all, bodyLimit({ maxSize: 16_384 }), async (c, next) => {
      c.set('form', await readForm(c));
      await next();
    });
    routes.route(root, signIn);
    routes.use(all, ownerOnly(sessions));
  }

  routes.get('/console', async (c) => {
    const [stats, overview, failures] = await Promise.all([
      engine.stats(),
      engine.overview(),
      engine.runs.list({ status: 'failed', order: 'newest', limit: 3 }),
    ]);
    return c.html(overviewPage(c.var.visit, { ...stats, ...overview }, failures));
  });
  routes.route('/console/runs', runRoutes(site, chatName));
  routes.route('/approvals', approvalRoutes(engine, chatName));
  for (const root of ROOTS) routes.all(`${root}/*`, (c) => missing(c, 'There is no such page.', root));

  return routes.onError((cause, c) => {
    if (cause instanceof HTTPException) return refuse(c, cause.status, cause.status === 413 ? 'too-long' : 'foreign');
    report(new Error('A request to the console failed.', { cause }));
    if (c.req.method === 'POST') return refuse(c, 503, c.req.path.endsWith('/sign-out') ? 'still-in' : 'unsaved');
    const { visit } = c.var;
    const text = 'This page could not be read from the store. The cause has been reported.';
    return c.html(messagePage(visit, 'Not available', text, ['Try again', visit.here]), 503);
  });
}
