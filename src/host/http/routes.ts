import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { consoleRoutes } from '../console/routes.js';
import type { HttpOptions } from './options.js';
import { rateLimit } from './rate-limit.js';
import { health, ready, type Site } from './site.js';

/** Several times what WhatsApp sends at its highest tier: 1,000 messages a second, and their receipts. */
const DEFAULT_RATE_LIMIT = { points: 5000, duration: 1 };

export function createRoutes(site: Site, http: HttpOptions): Hono {
  const { channels, report } = site;
  const general = rateLimit(http.rateLimit ?? DEFAULT_RATE_LIMIT);
  const ownLimits = new Map(Object.entries(http.channelRateLimits ?? {}));
  const app = new Hono({ strict: false });

  app.get('/health', () => health(site));
  app.get('/ready', () => ready(site));
  for (const channel of channels) {
    const own = ownLimits.get(channel.name);
    app.all(
      `/channels/${channel.name}/:adapter/*`,
      own === undefined ? general : rateLimit(own),
      // Only our own server passes bindings; `app.fetch` takes any Request.
      (c) => channel.in?.({ request: c.req.raw, subpath: subpathOf(c), framed: c.env !== undefined }) ?? c.notFound(),
    );
  }
  if (http.ownerToken) app.route('/', consoleRoutes(site, http.ownerToken.trim(), general));

  return app.onError((cause, c) => {
    if (cause instanceof HTTPException) return cause.getResponse();
    report(new Error('A request to the app failed.', { cause }));
    return c.text('Something went wrong. Try again shortly.', 503);
  });
}

/** The rest is taken from the URL, since Hono's own path is partly decoded. */
function subpathOf({ req }: Context): string {
  const rest = req.path.split('/').length > 4 ? new URL(req.url).pathname.split('/').slice(4) : [];
  return [req.param('adapter'), ...rest].join('/');
}
