import { getRequestListener } from '@hono/node-server';
import type { ChatChannel } from 'chatlane';
import Koa from 'koa';

export function koaApp(channel: ChatChannel, app = new Koa()) {
  app.use((ctx: Koa.Context, next: Koa.Next) => {
    const subpath = /^\/channels\/chat\/([^/]+)$/.exec(ctx.path)?.[1];
    if (!subpath) return next();
    ctx.respond = false; // the listener writes the answer
    const answer = (request: Request) => channel.in!({ request, subpath });
    return getRequestListener(answer, { overrideGlobalObjects: false })(ctx.req, ctx.res);
  });
  return app;
}
