import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { HttpOptions } from './options.js';
import { createRoutes } from './routes.js';
import type { Front, Listener, Site } from './site.js';

/** How long the answers that are being written get, once nothing more can be stored. */
const CLOSE_GRACE_MS = 1000;
/** A balancer that reuses a connection as we close it answers 502, so ours outlast the usual 60 s. */
const IDLE_LIMITS = { keepAliveTimeout: 75_000, headersTimeout: 76_000 };

/** The app's HTTP side. This file and those it imports are the only ones that load the optional HTTP peers. */
export function createHttp(site: Site, http: HttpOptions): Front {
  const routes = createRoutes(site, http);
  return { fetch: async (request) => routes.fetch(request), listen: () => listen(routes.fetch, http) };
}

async function listen(
  fetch: Parameters<typeof getRequestListener>[0],
  { port = 3000, hostname = '127.0.0.1' }: HttpOptions,
): Promise<Listener> {
  // By default it would replace the process's Request and Response.
  const options = { overrideGlobalObjects: false };
  const handle = getRequestListener(fetch, options);
  const server = createServer(IDLE_LIMITS, (request, response) => void handle(request, response)).listen(
    port,
    hostname,
  );
  await once(server, 'listening');

  return {
    url: `http://${hostname.includes(':') ? `[${hostname}]` : hostname}:${(server.address() as AddressInfo).port}`,
    async close() {
      const cutOff = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
      await once(server.close(), 'close');
      clearTimeout(cutOff);
    },
  };
}
