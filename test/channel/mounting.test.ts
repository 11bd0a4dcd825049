import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import type { ChatChannel } from 'chatlane';
import express from 'express';
import { Hono } from 'hono';
import Koa from 'koa';
import { describe, expect, it, onTestFinished } from 'vitest';
import { expressApp } from '../../examples/mounts/express.js';
import { honoApp } from '../../examples/mounts/hono.js';
import { koaApp } from '../../examples/mounts/koa.js';
import { nextRoute } from '../../examples/mounts/next.js';
import { startBot } from '../platforms/support/bot.js';
import { withStoreDown } from '../platforms/support/waiting.js';
import { VERIFY_TOKEN, whatsapp } from '../platforms/support/whatsapp.js';

type Call = (path: string, init?: RequestInit) => Promise<Response>;
/** Mounts a channel, behind a JSON parser if `parse` is set. */
type Mount = (channel: ChatChannel, parse: boolean) => Call | Promise<Call>;

async function serve(listener: (...call: Parameters<RequestListener>) => unknown): Promise<Call> {
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (path, init) => fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`, init);
}

const MOUNTS: Record<string, Mount> = {
  Express: (channel, parse) => serve(parse ? express().use(express.json(), expressApp(channel)) : expressApp(channel)),
  Koa(channel, parse) {
    const app = new Koa();
    if (parse) app.use((ctx: Koa.Context, next: Koa.Next) => json(ctx.req).then(next));
    return serve(koaApp(channel, app).callback());
  },
  Hono(channel, parse) {
    const app = new Hono();
    if (parse) app.use((c, next) => c.req.json().then(next));
    return serve(getRequestListener(app.route('/', honoApp(channel)).fetch, { overrideGlobalObjects: false }));
  },
  'Next.js': (channel, parse) => async (path, init) => {
    const request = new Request(`http://localhost${path}`, init);
    if (parse) await request.json();
    const params = Promise.resolve({ adapter: new URL(request.url).pathname.split('/').at(-1)! });
    return nextRoute(Promise.resolve(channel))[request.method as 'GET' | 'POST'](request, { params });
  },
};
const PATH = '/channels/chat/whatsapp';

describe.each(Object.entries(MOUNTS))('%s', (_, mount) => {
  async function start({ parse = false } = {}) {
    const bot = await startBot(whatsapp, { channel: { challenges: ['whatsapp'] } });
    const call = await mount(bot.channel, parse);
    const post = async (text: string, { path = PATH, forged = false, chunked = false } = {}) => {
      const request = bot.request(bot.event(text), { forged });
      const body = chunked ? request.body : await request.text();
      return (await call(path, { method: 'POST', headers: request.headers, body, duplex: 'half' })).status;
    };
    return { bot, call, post };
  }

  it('stores a signed message, whole or in chunks', async () => {
    const { bot, post } = await start();

    expect([await post('héllo 👋'), await post('again', { chunked: true })]).toEqual([200, 200]);
    expect(bot.texts()).toEqual(['héllo 👋', 'again']);
  });

  it('passes on a 401, a 404, a 413 and a 503', async () => {
    const { bot, post } = await start();

    expect(await post('hi', { forged: true })).toBe(401);
    expect(await post('hi', { path: '/channels/chat/other' })).toBe(404);
    expect(await post('x'.repeat(1_048_576))).toBe(413);
    expect(await withStoreDown(bot, () => post('hi'))).toBe(503);
  });

  it('answers a GET verification', async () => {
    const { call } = await start();
    const answer = await call(`${PATH}?hub.mode=subscribe&hub.challenge=42&hub.verify_token=${VERIFY_TOKEN}`);

    expect(await answer.text()).toBe('42');
  });

  it.each([false, true])('blames a JSON parser in front of it, not the secret (chunked: %s)', async (chunked) => {
    const { bot, post } = await start({ parse: true });

    expect(await post('hi', { chunked })).toBe(500);
    expect(bot.errors).toMatchObject([{ message: expect.stringContaining('before any body parser') }]);
  });
});
