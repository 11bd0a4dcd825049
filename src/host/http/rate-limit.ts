import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import type { RateLimit } from './options.js';

/**
 * Limits the requests of each address.
 * Behind a proxy everyone shares one, so rejected requests have an allowance of their own: junk cannot use up
 * the platform's. Only the route can tell which is which, so a request is counted once it has been answered.
 */
export function rateLimit(limit: RateLimit | false): MiddlewareHandler {
  if (!limit) return (_, next) => next();
  const served = new RateLimiterMemory(limit);
  const rejected = new RateLimiterMemory(limit);

  return async (c, next) => {
    const address = remoteAddress(c);
    const used = await served.get(address);
    if (used?.remainingPoints === 0 && used.msBeforeNext > 0) return tooMany(used);

    await next();
    const { status } = c.res;
    if (status < 400) await served.penalty(address);
    else if (status < 500) {
      const junk = await rejected.penalty(address);
      if (junk.consumedPoints > limit.points) c.res = tooMany(junk);
    }
    return undefined;
  };
}

export function remoteAddress(c: Context): string {
  return (c.env as HttpBindings | undefined)?.incoming?.socket.remoteAddress ?? 'unknown';
}

function tooMany({ msBeforeNext }: RateLimiterRes): Response {
  return new Response('Too many requests', {
    status: 429,
    headers: { 'retry-after': `${Math.ceil(msBeforeNext / 1000)}` },
  });
}
