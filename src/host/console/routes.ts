import { hash } from 'node:crypto';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { csrf } from 'hono/csrf';
import { secureHeaders } from 'hono/secure-headers';
import { ValidationError } from '../../core/errors.js';
import type { Engine } from '../engine/engine.js';
import { isDigest } from '../engine/identifiers.js';
import { approvalPage, listPage, missingPage, signInPage } from './pages.js';
import { createSignIn } from './sign-in.js';
import { STYLE } from './style.js';

const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: [`'sha256-${hash('sha256', STYLE, 'base64')}'`],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
  },
  xFrameOptions: 'DENY',
  // With no-referrer a browser would also blank the Origin of our own forms.
  referrerPolicy: 'same-origin',
  strictTransportSecurity: false,
});

/** The owner's page. Its links are posted in untrusted chats, so only the token lets anyone see or decide. */
export function approvalRoutes({ approvals, clock }: Engine, ownerToken: string, rateLimit: MiddlewareHandler): Hono {
  const { isOwner, signIn, signOut } = createSignIn(ownerToken, clock);
  const routes = new Hono();

  const ownerOnly: MiddlewareHandler = async (c, next) =>
    (await isOwner(c)) ? next() : c.html(signInPage(c.req.param('id')), 401);

  async function show(c: Context, id: string, problem?: string) {
    const approval = await approvals.get(id);
    if (!approval) return c.html(missingPage(), 404);
    const refusal = approval.status === 'pending' ? 400 : 409;
    return c.html(approvalPage(approval, clock.now(), problem), problem ? refusal : 200);
  }

  routes.use(rateLimit, HEADERS, csrf(), bodyLimit({ maxSize: 16_384 }), async (c, next) => {
    c.header('cache-control', 'no-store');
    await next();
  });

  routes.post('/sign-in', async (c) => {
    const { token, approval } = await readForm(c);
    const id = isDigest(approval) ? approval : undefined;
    if (!(await signIn(c, token))) return c.html(signInPage(id, 'That is not the owner token.'), 401);
    return c.redirect(id ? `/approvals/${id}` : '/approvals', 303);
  });
  routes.post('/sign-out', ownerOnly, (c) => {
    signOut(c);
    return c.redirect('/approvals', 303);
  });

  routes.get('/', ownerOnly, async (c) => c.html(listPage(await approvals.list(), clock.now())));
  routes.get('/:id', ownerOnly, (c) => show(c, c.req.param('id')));
  routes.post('/:id', ownerOnly, async (c) => {
    const id = c.req.param('id');
    const { decision, option } = await readForm(c);
    try {
      if (decision === 'approve') await approvals.approve(id, { option });
      else if (decision === 'deny') await approvals.deny(id);
      else return await show(c, id, 'Choose Approve or Deny.');
    } catch (error) {
      if (error instanceof ValidationError) return show(c, id, error.message);
      throw error;
    }
    return c.redirect(`/approvals/${id}`, 303);
  });
  return routes;
}

/** Only what a form sends, which is also all that `csrf` checks. */
async function readForm(c: Context): Promise<Record<string, string | undefined>> {
  const isForm = c.req.header('content-type')?.toLowerCase().startsWith('application/x-www-form-urlencoded');
  return isForm ? Object.fromEntries(new URLSearchParams(await c.req.text())) : {};
}
