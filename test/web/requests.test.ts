import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { chatChannel, createChatIngressAdapter } from 'chatlane';
import { createWebChatAdapter } from 'chatlane/web';
import { expect, it } from 'vitest';
import { until } from '../host/support/rig.js';
import { gate } from '../support/channel.js';
import { startWeb, userMessage } from './support.js';

const body = (message: object, more = {}) =>
  JSON.stringify({ id: 'c1', messages: [{ ...userMessage('secret'), ...message }], ...more });
const dataUrl = (size: number) => `data:;base64,${Buffer.alloc(size).toString('base64')}`;
const file = (url = dataUrl(1)) => ({ type: 'file', url });
const click = { type: 'data-click', data: { messageId: 'secret', id: 'secret' } };
const read = async (answer: Response) => ({ status: answer.status, text: await answer.text() });

it.each([
  ['no JSON', '{"secret', 400, 'not JSON'],
  ['no body', '', 400, 'not JSON'],
  ['Latin-1', Buffer.from(body(userMessage('secret é')), 'latin1'), 400, 'UTF-8'],
  ['null', 'null', 400, 'expected object'],
  ['no chat id', body({}, { id: undefined }), 400, '"id": expected 1 to 256 characters'],
  ['a long chat id', body({}, { id: 'secret'.repeat(43) }), 400, '"id": expected 1 to 256 characters'],
  ['no messages', body({}, { messages: 'secret' }), 400, '"messages"'],
  ['no user message', body({ role: 'assistant' }), 400, 'no message with the role "user"'],
  ['a line end in an id', body({ id: 'secret\n' }), 400, 'The last user message: "id"'],
  ['no parts', body({ parts: undefined, content: 'secret' }), 400, '"parts"'],
  ['a link to a file', body({ parts: [file('http://127.0.0.1:9/secret')] }), 400, 'no other URL is fetched'],
  ['a damaged file', body({ parts: [file('data:;base64,secret!!!!')] }), 400, 'not valid base64'],
  ['a long file name', body({ parts: [{ ...file(), filename: 'secret'.repeat(50) }] }), 400, 'filename'],
  ['many files', body({ parts: Array(11).fill(file()) }), 413, 'more than 10 files'],
  ['large files', body({ parts: [file(dataUrl(5 * 2 ** 20)), file()] }), 413, 'above 5242880 bytes in all'],
  ['many parts', body({ parts: Array(101).fill({ type: 'text', text: 'secret' }) }), 400, 'at most 100'],
  ['an unknown part', body({ parts: [{ type: 'secret' }] }), 400, 'text, file or data-click'],
  ['a click with words', body({ parts: [click, { type: 'text', text: 'secret' }] }), 400, 'the only part'],
  ['a click on no button', body({ parts: [click] }), 409, 'no longer there'],
  ['a text that is no string', body({ parts: [{ type: 'text', text: 1 }] }), 400, 'expected string'],
  ['a blank text', body(userMessage(' \r\n')), 400, 'has no text'],
  ['a long text', body(userMessage('a'.repeat(10_001))), 413, 'above 10000 characters'],
  ['a large body', body({}, { more: 'a'.repeat(8 * 2 ** 20) }), 413, 'above 8039083 bytes'],
])('refuses %s by its cause, and stores nothing', async (_, sent, status, cause) => {
  const site = await startWeb({ channel: { bodyLimitBytes: 25 * 2 ** 20 }, web: { maxStreams: 1 } });

  const answer = await read(await site.postBody(sent));

  expect(answer).toEqual({ status, text: expect.stringContaining(cause) });
  expect(answer.text).not.toContain('secret');
  expect({ runs: await site.bot.engine.runs.list(), errors: site.errors }).toEqual({ runs: [], errors: [] });
  expect((await site.post('a'.repeat(10_000))).status).toBe(200);
});

it("takes only JSON, and no other site's preflight", async () => {
  const site = await startWeb();
  const post = async (type?: string) =>
    (await site.postBody(Buffer.from(`\uFEFF${body({})}`), 'ada', { headers: type ? { 'content-type': type } : {} }))
      .status;

  for (const type of [
    undefined,
    'text/plain',
    'text/plain; application/json',
    'application/jsonx',
    'application/x-www-form-urlencoded',
    'multipart/form-data',
  ]) {
    expect(await post(type), type).toBe(415);
  }
  expect(await site.bot.engine.runs.list()).toEqual([]);
  expect(await post('Application/JSON ; charset=UTF-8')).toBe(200);
  const preflight = await site.ask('', 'ada', { method: 'OPTIONS', headers: { origin: 'https://other.example' } });
  expect(preflight.status).toBe(405);
  expect(preflight.headers.has('access-control-allow-origin')).toBe(false);
});

it.each(['GET ?id=c1', 'GET /c1/stream', 'DELETE ?id=c1'])(
  "refuses %s from another site's form or image",
  async (line) => {
    const site = await startWeb();
    const [method, query] = line.split(' ');
    async function from(origin: string, mode: string) {
      const headers = { 'x-user': 'ada', 'sec-fetch-site': origin, 'sec-fetch-mode': mode };
      return (await site.bot.fetch(new Request(`http://shop.example/channels/chat/web${query}`, { method, headers })))
        .status;
    }

    expect(await from('cross-site', 'navigate')).toBe(403);
    expect(await from('cross-site', 'no-cors')).toBe(403);
    expect(await from('same-origin', 'cors')).toBeLessThan(300);
  },
);

it.each([
  ['GET', '/c1'],
  ['GET', '/c1/stream/more'],
  ['POST', '/c1/stream'],
  ['DELETE', '/c1/stream'],
])('has no %s at %s', async (method, path) => {
  expect((await (await startWeb()).ask(path, 'ada', { method })).status).toBe(404);
});

it.each([
  ['', '"id"'],
  ['?id=', '"id"'],
  ['?id=c1&after=secret', '"after"'],
  ['/%0A/stream', '"id"'],
])('refuses the query "%s"', async (query, cause) => {
  const site = await startWeb();

  expect(await read(await site.ask(query, 'ada'))).toEqual({ status: 400, text: expect.stringContaining(cause) });
  expect(site.errors).toEqual([]);
});

it('answers 401 without a user, and lets no cache keep a chat', async () => {
  const site = await startWeb();

  expect((await site.post('Hi', 'm1', '')).status).toBe(401);
  expect((await site.ask('?id=c1', '')).status).toBe(401);
  expect(await site.bot.engine.runs.list()).toEqual([]);
  expect((await site.ask('?id=c1', 'ada')).headers.get('cache-control')).toContain('no-store');
});

it.each([
  ['gives no id', () => ({ name: 'Ada' })],
  ['gives an empty id', () => ({ id: '' })],
  ['throws', () => Promise.reject(new Error('secret'))],
])('serves nobody if getUser %s, and reports it', async (_, getUser) => {
  const site = await startWeb({ web: { getUser } });

  expect(await read(await site.ask('?id=c1', 'ada'))).toEqual({
    status: 503,
    text: 'The chat is not available. Try again shortly.',
  });
  expect((await site.post('Hi')).status).toBe(503);
  expect(site.errors).toHaveLength(2);
});

it('keeps each user to their own chats, whatever ids they make up', async () => {
  const site = await startWeb();
  const pairs = [
    ['a:b', 'c'],
    ['a', 'b:c'],
    ['a', 'b","c'],
    ['a","b', 'c'],
    ['ab', 'c'],
    ['a', 'bc'],
    ['A', 'bc'],
    ['eve', 'c'],
    ['eve', site.web.threadId('ab', 'c')],
    ['eve', site.bot.channel.to({ adapter: 'web', threadId: site.web.threadId('ab', 'c') })],
    ['é'.repeat(256), '字'.repeat(256)],
  ];

  // All with the same message id.
  for (const [index, [user, id]] of pairs.entries()) {
    const streamed = await (await site.postBody(body(userMessage(`n${index}`), { id }), user)).text();
    expect(streamed.match(/Re: \w+/g)).toEqual([`Re: n${index}`]);
  }

  for (const [index, [user, id]] of pairs.entries()) {
    expect(await site.lines(user, id)).toEqual([`user: n${index}`, `assistant: Re: n${index}`]);
  }
});

it('keeps the recipe of a stored thread id', () => {
  expect(createWebChatAdapter({ getUser: () => undefined }).threadId('ada', 'c1')).toBe(
    'web-chat:TRsHSMnUQLTWPkREWlgccQuY8oRqILSIXbvmHs37ZMQ',
  );
});

it("bounds a user's open streams, and frees one that its page has closed", async () => {
  const slow = gate();
  const site = await startWeb({ agent: ({ context }) => slow.opened.then(() => context.reply('Done')) });
  const tab = new AbortController();
  const answers = await Promise.all(
    [1, 2, 3, 4, 5, 6].map((id) => site.post('Hi', `m${id}`, 'ada', { signal: tab.signal })),
  );

  expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 200, 200, 200, 200, 429]);
  expect(await site.bot.engine.runs.list()).toHaveLength(5);
  expect((await site.post('Hi', 'm1', 'bob')).status).toBe(200);
  tab.abort();
  await until(async () => (await site.post('Hi', 'm7')).ok);
  slow.open();
  await site.bot.engine.idle();
  expect((await site.lines()).filter((line) => line === 'assistant: Done')).toHaveLength(6);
});

it('keeps a silent stream alive, ends it after five minutes, and lets its run go on', async () => {
  const slow = gate();
  const site = await startWeb({
    web: { maxStreams: 1 },
    runTimeoutMs: 600_000,
    agent: ({ context }) => slow.opened.then(() => context.reply('Done')),
  });
  const answer = await site.post('Hi');

  await site.clock.advance(299_999);
  expect((await site.post('Hi')).status).toBe(429);
  await site.clock.advance(1);

  const events = (await answer.text()).split('\n\n');
  expect(events.filter((event) => event === ':')).toHaveLength(20);
  expect(events).toContain('data: {"type":"data-reload","data":{},"transient":true}');
  const again = await site.post('Hi');
  slow.open();
  expect(await again.text()).toContain('"delta":"Done"');
});

it('names a wrong option, and a host that has no transcripts', async () => {
  expect(() => createWebChatAdapter({} as never)).toThrow('"getUser": expected a function');
  expect(() => createWebChatAdapter({ getUser: () => null, maxStreams: 0 })).toThrow('"maxStreams"');

  const web = createChatIngressAdapter(createWebChatAdapter({ getUser: () => null }));
  const chat = new Chat({ userName: 'bot', adapters: { web }, state: createMemoryState() as never, logger: 'silent' });
  const channel = chatChannel({ chat, adapters: [web], webhooks: ['web'], allowMessage: () => true });
  await expect(channel.start({ agents: [], dispatch: () => Promise.reject() })).rejects.toThrow(
    'needs a host with "transcripts"',
  );
});
