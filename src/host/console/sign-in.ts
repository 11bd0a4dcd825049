import { hash, timingSafeEqual } from 'node:crypto';
import { Hono, type MiddlewareHandler } from 'hono';
import { csrf } from 'hono/csrf';
import type { Clock } from '../../core/clock.js';
import { remoteAddress } from '../http/rate-limit.js';
import { createGuessLimit, LONGEST_WAIT_MS } from './guesses.js';
import type { Notice } from './notices.js';
import { signInPage } from './pages/sign-in.js';
import { refuse } from './refuse.js';
import type { Sessions } from './sessions.js';
import type { Env } from './visit.js';

const OWN_PAGE = /^\/(approvals|console)(\/[\w:-]+)*\/?(\?[!-~]*)?$/;
const ABOUT_SIGNING_IN: Notice[] = ['wrong-token', 'too-many', 'signed-out'];
const digest = (text: string) => hash('sha256', text, 'buffer');

/** Lets only the owner through, and only with forms of the console's own pages. */
export function ownerOnly(sessions: Sessions): MiddlewareHandler<Env> {
  return async (c, next) => {
    const session = await sessions.find(c);
    if (!session) return c.req.method === 'POST' ? refuse(c, 401, 'signed-out') : c.html(signInPage(c.var.visit), 401);
    const { visit } = c.var;
    // Back may lead to the address of a sign-in that has since succeeded.
    const notice = visit.notice && ABOUT_SIGNING_IN.includes(visit.notice) ? undefined : visit.notice;
    c.set('visit', { ...visit, notice, signedIn: true, zone: session.zone });
    const { origin, host } = new URL(c.req.url);
    return csrf({ origin: [origin, `https://${host}`, session.origin ?? origin] })(c, next);
  };
}

export function signInRoutes(ownerToken: string, sessions: Sessions, clock: Clock): Hono<Env> {
  const waitForTry = createGuessLimit(clock);
  const routes = new Hono<Env>();
  // A proxy that ends TLS may have renamed the host. Another site gains nothing here without the token.
  const sameSite = csrf({
    origin: (origin, c) => origin === new URL(c.req.url).origin || (isTls(origin) && !c.req.header('sec-fetch-site')),
  });

  routes.post('/sign-in', sameSite, async (c) => {
    const { token = '', next = '', zone } = c.var.form;
    const here = OWN_PAGE.test(next) ? next : c.var.visit.root;
    c.set('visit', { ...c.var.visit, here });

    // Behind a proxy a guesser shares the owner's address, but not the owner's browser.
    if (!(await waitForTry((await sessions.knownBrowser(c)) ?? remoteAddress(c)))) {
      c.header('retry-after', `${LONGEST_WAIT_MS / 1000}`);
      return refuse(c, 429, 'too-many');
    }
    if (!timingSafeEqual(digest(token.trim()), digest(ownerToken))) return refuse(c, 401, 'wrong-token');
    const origin = c.req.header('origin');
    await sessions.open(c, { zone: checkZone(zone), origin: isTls(origin) ? origin : undefined });
    return c.redirect(here, 303);
  });

  routes.post(
    '/sign-out',
    async (c, next) => ((await sessions.find(c)) ? next() : c.redirect(c.var.visit.root, 303)),
    ownerOnly(sessions),
    async (c) => {
      await sessions.close(c);
      return c.redirect(c.var.visit.root, 303);
    },
  );
  routes.on('GET', ['/sign-in', '/sign-out'], (c) => c.redirect(c.var.visit.root, 303));
  return routes;
}

const isTls = (origin = '') => origin.startsWith('https://');

function checkZone(timeZone: string | undefined): string | undefined {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}
