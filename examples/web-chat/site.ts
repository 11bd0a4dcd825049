import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { getConnInfo } from '@hono/node-server/conninfo';
import type { Bot } from 'chatlane/bot';
import { buildSync } from 'esbuild';
import { type Context, Hono } from 'hono';
import { compress } from 'hono/compress';
import { setSignedCookie } from 'hono/cookie';
import { parseSigned } from 'hono/utils/cookie';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const bundle = (name: string) =>
  buildSync({ entryPoints: [beside(name)], bundle: true, minify: true, write: false }).outputFiles[0]!.text;
const [html, script, styles] = [readFileSync(beside('index.html'), 'utf8'), bundle('page.tsx'), bundle('page.css')];

/** The page runs only its own script, and fetches nothing from elsewhere, whatever a message holds. */
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

/** A visitor's id is in a signed cookie, so nobody can make one up, and staff who see it cannot pose as them. */
export async function visitorOf({ headers }: Request, secret: string) {
  const { visitor } = await parseSigned(headers.get('cookie') ?? '', secret, 'visitor');
  return visitor ? { id: visitor, name: 'Visitor' } : undefined;
}

/** An IPv6 address counts by its first half, since one customer has all of the second. */
const networkOf = (address: string) => (address.includes('.') ? address : address.split('::')[0]!.split(':', 4).join());

interface SiteOptions {
  /** Signs the cookie. If it changes, every visitor loses their chat. */
  secret: string;
  /** Behind a proxy, read the header that it sets. Otherwise all visitors share the proxy's address. */
  addressOf?: (c: Context) => string | undefined;
}

/** The shop's own server: it has the page, and passes the chat's requests to the bot. */
export function createSite(bot: Pick<Bot, 'fetch'>, options: SiteOptions): Hono {
  const { secret, addressOf = (c) => getConnInfo(c).remote.address } = options;
  // The bot limits each visitor's messages, which is worth little if new visitors are free.
  const newVisitors = new RateLimiterMemory({ points: 10, duration: 60 * 60 });

  return new Hono()
    .get('/', async (c) => {
      const visitor = await visitorOf(c.req.raw, secret);
      try {
        if (!visitor) await newVisitors.consume(networkOf(addressOf(c) ?? ''));
      } catch (refusal) {
        c.header('retry-after', String(Math.ceil((refusal as RateLimiterRes).msBeforeNext / 1000)));
        return c.text('Too many new chats have come from your network. Please try again later.', 429);
      }
      const secure = c.req.url.startsWith('https:') || c.req.header('x-forwarded-proto') === 'https';
      const cookie = { httpOnly: true, secure, sameSite: 'Lax', maxAge: 30 * 24 * 60 * 60 } as const;
      await setSignedCookie(c, 'visitor', visitor?.id ?? randomUUID(), secret, cookie);
      return c.html(html, 200, { 'content-security-policy': POLICY, 'cache-control': 'no-store' });
    })
    .get('/page.js', compress(), (c) => c.body(script, 200, { 'content-type': 'text/javascript; charset=utf-8' }))
    .get('/page.css', (c) => c.body(styles, 200, { 'content-type': 'text/css; charset=utf-8' }))
    .all('/channels/chat/web/*', (c) => bot.fetch(c.req.raw));
}
