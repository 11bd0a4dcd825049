import { hash } from 'node:crypto';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import type { Site } from '../http/site.js';
import { approvalRoutes } from './approval-routes.js';
import { createChatNames } from './chat-names.js';
import { chatRoutes } from './chat-routes.js';
import { CHAT_SCRIPT } from './pages/chat-script.js';
import { messagePage } from './pages/layout.js';
import { overviewPage, SHOWN } from './pages/overview.js';
import { ZONE_SCRIPT } from './pages/sign-in.js';
import { withNames } from './read-chats.js';
import { missing, refuse } from './refuse.js';
import { runRoutes } from './run-routes.js';
import { createSessions } from './sessions.js';
import { ownerOnly, signInRoutes } from './sign-in.js';
import { STYLE } from './style.js';
import { type Env, ROOTS, readForm, visitOf } from './visit.js';

const FORM_BYTES = 16_384;
/** A form spends nine bytes on a Chinese or Hindi character, so this holds an answer of over 25,000 of them. */
const ANSWER_BYTES = 262_144;

const only = (...sources: string[]) => sources.map((source) => `'sha256-${hash('sha256', source, 'base64')}'`);
const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: only(STYLE),
    scriptSrc: only(ZONE_SCRIPT, CHAT_SCRIPT),
    connectSrc: ["'self'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
  xFrameOptions: 'DENY',
  // With no-referrer a browser would also blank the Origin of our own forms.
  referrerPolicy: 'same-origin',
  strictTransportSecurity: false,
});

const limitBody: MiddlewareHandler = (c, next) =>
  bodyLimit({ maxSize: c.req.path.endsWith('/say') ? ANSWER_BYTES : FORM_BYTES })(c, next);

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
      c.set('visit', visitOf(c, engine));
      await next();
    });
    routes.post(all, limitBody, async (c, next) => {
      c.set('form', await readForm(c));
      await next();
    });
    routes.route(root, signIn);
    routes.use(all, ownerOnly(sessions));
  }

  routes.get('/console', async (c) => {
    const [stats, overview, failures, active, paused] = await Promise.all([
      engine.stats(),
      engine.overview(),
      engine.runs.list({ status: 'failed', order: 'newest', limit: 3 }),
      engine.runs.list({ status: 'running', limit: 1000 }),
      engine.runs.chats.paused(),
    ]);
    const waiting = paused.filter(({ isWaiting }) => isWaiting);
    const chats = [...(await withNames(waiting.slice(0, SHOWN), chatName)), ...waiting.slice(SHOWN)];
    return c.html(overviewPage(c.var.visit, { ...stats, ...overview }, { failures, active, chats }));
  });
  routes.route('/console/runs', runRoutes(site, chatName));
  routes.route('/console/chats', chatRoutes(site, chatName));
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
