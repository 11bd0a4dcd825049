import type { ChatChannel } from 'chatlane';
import { Hono } from 'hono';

export function honoApp(channel: ChatChannel) {
  const app = new Hono();
  app.all('/channels/chat/:adapter', (c) => channel.in!({ request: c.req.raw, subpath: c.req.param('adapter') }));
  return app;
}
