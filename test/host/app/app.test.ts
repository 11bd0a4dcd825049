import { chat, InvalidAgentDefinitionError } from 'chatlane';
import { createApp } from 'chatlane/app';
import { chatModule } from 'chatlane/module';
import { describe, expect, it, vi } from 'vitest';
import { gate, testChannel } from '../../support/channel.js';
import { startApp, testApp } from '../support/app.js';
import { agentThat, source, until } from '../support/rig.js';

describe('routes', () => {
  it('serves a webhook on loopback, and the reply goes out', async () => {
    const { app, send, texts } = await startApp();

    expect(await send('hello')).toBe(200);
    await app.engine.idle();
    expect(texts()).toEqual(['hello']);
    expect(app.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  });

  it('takes a trailing slash and a query, and nothing under another name', async () => {
    const { send } = await startApp();
    const paths = ['/channels/chat/test/', '/channels/chat/test?a=1', '/channels/chat/x', '/channels/x/test', '/'];

    expect(await Promise.all(paths.map((path) => send({}, path)))).toEqual([200, 200, 404, 404, 404]);
  });

  it("passes on the adapter's 401, and the channel's 405 and 413", async () => {
    const { app, post } = await startApp();

    expect((await post('junk')).status).toBe(401);
    expect((await fetch(`${app.url}/channels/chat/test`)).status).toBe(405);
    expect((await post('0'.repeat(1_048_577))).status).toBe(413);
  });

  it('takes a body in chunks, and cuts off one that never ends', async () => {
    const { app, adapter } = await startApp();
    const post = (body: ReadableStream | null) =>
      fetch(`${app.url}/channels/chat/test`, { method: 'POST', body, duplex: 'half' } as RequestInit);
    const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) });

    expect([(await post(adapter.request().request.body)).status, (await post(endless)).status]).toEqual([200, 413]);
  });

  it('has no route for a channel without webhooks', async () => {
    const { send } = await startApp({}, { webhooks: [] });

    expect(await send()).toBe(404);
  });

  it('answers a webhook once the run is stored, however long the agent takes', async () => {
    const go = gate();
    const { send } = await startApp({ agents: [agentThat(() => go.opened)] });

    expect(await send().finally(go.open)).toBe(200);
  });

  it('is healthy only while it is started', async () => {
    const { app } = testApp();
    const health = async () => (await app.fetch(new Request('http://localhost/health'))).status;

    expect(await health()).toBe(503);
    await app.start();
    expect(await health()).toBe(200);
    await app.stop();
    expect([await health(), app.url]).toEqual([503, undefined]);
  });
});

describe('start and stop', () => {
  it('lets a running run reply, and stores what arrives meanwhile for the next start', async () => {
    const go = gate();
    const agent = agentThat(async (body, context) => {
      await go.opened;
      await source(context).emit({ body });
    });
    const { app, send, texts } = await startApp({ agents: [agent] });
    await send('first');
    await until(async () => (await app.engine.runs.list({ status: 'running' })).length > 0);

    const stopped = app.stop();
    expect([await send('second'), (await fetch(`${app.url}/health`)).status]).toEqual([200, 503]);
    go.open();
    await stopped;
    expect(texts()).toEqual(['first']);

    await app.start();
    await app.engine.idle();
    expect(texts()).toEqual(['first', 'second']);
  });

  it('connects nothing if its port is taken', async () => {
    const { app: first } = await startApp();
    const connect = vi.fn();
    const { app } = testApp({ http: { port: Number(new URL(first.url!).port) } }, { connect });

    await expect(app.start()).rejects.toThrow('EADDRINUSE');
    expect(connect).not.toHaveBeenCalled();
  });

  it('cleans up after a start that fails, and can start again', async () => {
    const listeners = process.listenerCount('SIGTERM');
    const { app, send } = testApp({}, { connect: vi.fn().mockRejectedValueOnce(new Error('offline')) });

    await expect(app.start()).rejects.toThrow('offline');
    expect([app.url, process.listenerCount('SIGTERM')]).toEqual([undefined, listeners]);
    await app.start();
    expect(await send()).toBe(200);
    await expect(app.start()).rejects.toThrow('already started');
  });
});

describe('rate limits', () => {
  const perDay = (points: number) => ({ points, duration: 86_400 });
  async function statuses(times: number, request: () => Promise<number>) {
    const answers = [];
    for (let sent = 0; sent < times; sent++) answers.push(await request());
    return answers;
  }

  it('answers 429 above the general limit, and stores nothing for it', async () => {
    const { app, send, post } = await startApp({ http: { rateLimit: perDay(2) } });

    expect(await statuses(3, send)).toEqual([200, 200, 429]);
    expect(Number((await post('0')).headers.get('retry-after'))).toBeGreaterThan(86_000);
    expect(await app.engine.runs.list()).toHaveLength(2);
    expect((await fetch(`${app.url}/health`)).status).toBe(200);
  });

  it('does not let unsigned junk from the same address lock the platform out', async () => {
    const { send, post } = await startApp({ http: { rateLimit: perDay(2) } });

    expect(await statuses(4, async () => (await post('junk')).status)).toEqual([401, 401, 429, 429]);
    expect(await statuses(2, send)).toEqual([200, 200]);
  });

  it.each([
    [perDay(3), [200, 200, 200, 429]],
    [false as const, [200, 200, 200, 200]],
  ])('gives a channel the limit %j of its own', async (limit, expected) => {
    const { send } = await startApp({ http: { rateLimit: perDay(1), channelRateLimits: { chat: limit } } });

    expect(await statuses(4, send)).toEqual(expected);
  });
});

describe('options', () => {
  it.each([
    ['http.port', { http: { port: '3000' } }],
    ['http.ownerToken', { http: { ownerToken: 'short' } }],
    ['http.rateLimit', { http: { rateLimit: 5 } }],
    ['http.channelRateLimits', { http: { channelRateLimits: { chatt: false } } }],
    ['modules', { modules: [{}] }],
    ['maxAttempts', { maxAttempts: 0 }],
    ['agnets', { agnets: [] }],
  ])('names %s when it is wrong', (option, options) => {
    const create = () => createApp({ agents: [], ...options } as never);

    expect(create).toThrow(InvalidAgentDefinitionError);
    expect(create).toThrow(option);
  });

  it('names an agent whose channel no module brings', () => {
    const agents = [agentThat(() => {}, { channels: [chat.on()] })];

    expect(() => createApp({ agents })).toThrow('subscribes to channel "chat"');
  });

  it('names a module after its channel, and takes nothing but a chatChannel()', () => {
    const { channel } = testChannel({ name: 'support' });

    expect(chatModule({ channel }).name).toBe('chamvi:channel:support');
    expect(() => chatModule({ channel: { ...channel } })).toThrow(InvalidAgentDefinitionError);
  });
});
