import { hash, timingSafeEqual } from 'node:crypto';
import type { Context } from 'hono';
import { deleteCookie, getSignedCookie, setSignedCookie } from 'hono/cookie';
import type { Clock } from '../../core/clock.js';

const COOKIE = 'chatlane_owner';
const SIGNED_IN_SECONDS = 12 * 60 * 60;
const path = '/approvals';

/** Knows the owner by a cookie that holds only its own expiry, signed with the token. Any machine can check it. */
export function createSignIn(ownerToken: string, clock: Clock) {
  const digest = (text: string) => hash('sha256', text, 'buffer');

  return {
    async isOwner(c: Context): Promise<boolean> {
      return Number(await getSignedCookie(c, ownerToken, COOKIE)) > clock.now();
    },
    async signIn(c: Context, token: unknown): Promise<boolean> {
      if (typeof token !== 'string' || !timingSafeEqual(digest(token.trim()), digest(ownerToken))) return false;
      await setSignedCookie(c, COOKIE, `${clock.now() + SIGNED_IN_SECONDS * 1000}`, ownerToken, {
        path,
        httpOnly: true,
        // Not Strict: the owner arrives by a link in a chat.
        sameSite: 'Lax',
        // The browser's view, since a proxy may have ended TLS.
        secure: c.req.header('origin')?.startsWith('https:'),
        maxAge: SIGNED_IN_SECONDS,
      });
      return true;
    },
    signOut: (c: Context): void => void deleteCookie(c, COOKIE, { path }),
  };
}
