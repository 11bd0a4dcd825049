import { type Front, health, ready, type Site } from './site.js';

/** The webhooks and the health checks with no server and no package, for mounting in another server. */
export function createBareFront(site: Site): Front {
  return {
    async fetch(request) {
      const path = new URL(request.url).pathname.replace(/\/$/, '');
      if (path === '/health') return health(site);
      if (path === '/ready') return ready(site);
      const [, name, subpath = ''] = /^\/channels\/([^/]+)\/(.+)$/.exec(path) ?? [];
      const channel = site.channels.find((channel) => channel.name === name);
      return channel?.in?.({ request, subpath }) ?? new Response('Not found', { status: 404 });
    },
  };
}
