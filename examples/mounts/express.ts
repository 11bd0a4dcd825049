import { getRequestListener } from '@hono/node-server';
import type { ChatChannel } from 'chatlane';
import express from 'express';

export function expressApp(channel: ChatChannel) {
  const app = express();
  app.all('/channels/chat/:adapter', (req, res) => {
    const answer = (request: Request) => channel.in!({ request, subpath: req.params.adapter });
    return getRequestListener(answer, { overrideGlobalObjects: false })(req, res);
  });
  app.use(express.json()); // after the webhook, never before it
  return app;
}
