import { CHAT_BODY_LIMIT_BYTES } from 'chatlane';
import { describe, expect, it, vi } from 'vitest';
import { gate, startedChannel, testChannel, throwing } from '../support/channel.js';

const webhook = (init, subpath = 'test') => ({
  request: new Request('http://localhost/channels/chat/test?token=1', { method: 'POST', duplex: 'half', ...init }),
  subpath,
});

async function withHandler(handler = async (_request) => new Response('OK')) {
  const parts = await startedChannel();
  return { ...parts, handle: vi.spyOn(parts.adapter, 'handleWebhook').mockImplementation(handler) };
}

it.each(['slack', '', 'test/more', 'constructor', '__proto__'])('answers 404 for the subpath %j', async (subpath) => {
  const { channel, handle } = await withHandler();

  expect((await channel.in(webhook({}, subpath))).status).toBe(404);
  expect(handle).not.toHaveBeenCalled();
});

it.each(['GET', 'PUT'])('does not serve %s', async (method) => {
  const { channel, handle } = await withHandler();
  const answer = await channel.in(webhook({ method }));

  expect([answer.status, answer.headers.get('allow')]).toEqual([405, 'POST']);
  expect(handle).not.toHaveBeenCalled();
});

it('hands the adapter the URL, the headers and the very bytes, and returns its answer', async () => {
  const own = new Response('made', { status: 201 });
  const { channel, handle } = await withHandler(async () => own);
  const body = Uint8Array.of(0xef, 0xbb, 0xbf, 0xff, 0, 13, 10);

  expect(await channel.in(webhook({ body, headers: { 'x-signature': 'abc' } }))).toBe(own);
  const [request] = handle.mock.calls[0];
  expect([request.url, request.headers.get('x-signature')]).toEqual([
    'http://localhost/channels/chat/test?token=1',
    'abc',
  ]);
  expect(new Uint8Array(await request.arrayBuffer())).toEqual(body);
});

it("passes the adapter's 401 through", async () => {
  const { channel, errors } = await startedChannel();

  expect((await channel.in(webhook({ body: 'unsigned' }))).status).toBe(401);
  expect(errors).toEqual([]);
});

it('answers 503 when the adapter throws, and tells the caller nothing of it', async () => {
  const cause = new Error('secret');
  const { channel, errors } = await withHandler(throwing(cause));
  const answer = await channel.in(webhook({ body: '{' }));

  expect(answer.status).toBe(503);
  expect(errors).toMatchObject([{ code: 'chat_request', cause }]);
  expect((await answer.text()) + errors[0].message).not.toContain('secret');
});

describe('the body', () => {
  it.each([
    [0, 200, 1],
    [1, 413, 0],
  ])('at the limit plus %i bytes gets %i', async (extra, status, calls) => {
    const { channel, handle } = await withHandler();

    expect((await channel.in(webhook({ body: new Uint8Array(CHAT_BODY_LIMIT_BYTES + extra) }))).status).toBe(status);
    expect(handle).toHaveBeenCalledTimes(calls);
  });

  it.each([
    ['no length', {}, 17],
    ['a false length', { 'content-length': '10' }, 17],
    ['a length above the limit', { 'content-length': '1048577' }, 0],
  ])('is read no further than needed when it is endless and declares %s', async (_, headers, chunks) => {
    const { channel } = await withHandler();
    const pull = vi.fn((stream) => stream.enqueue(new Uint8Array(65_536)));
    const body = new ReadableStream({ pull }, { highWaterMark: 0 });

    expect((await channel.in(webhook({ body, headers }))).status).toBe(413);
    expect(pull).toHaveBeenCalledTimes(chunks);
  });

  it('gets 400 when it breaks off', async () => {
    const { channel } = await withHandler();
    const body = new ReadableStream({ pull: (stream) => stream.error(new Error('reset')) });

    expect((await channel.in(webhook({ body }))).status).toBe(400);
  });

  it('cannot hold the request for ever', async () => {
    const { channel, clock } = await withHandler();
    const answer = channel.in(webhook({ body: new ReadableStream() }));
    await clock.advance(30_000);

    expect((await answer).status).toBe(503);
  });

  it('gets 500 and a report that names the cause when a parser has read it', async () => {
    const { channel, errors } = await withHandler();
    const parsed = webhook({ body: '{}' });
    await parsed.request.json();

    expect((await channel.in(parsed)).status).toBe(500);
    expect(errors).toMatchObject([{ message: expect.stringContaining('before any body parser') }]);
  });
});

describe('the answer', () => {
  /** A request with two messages, of which the second is held up. */
  async function heldUp() {
    const held = gate();
    const parts = await startedChannel({
      resolveInvoker: ({ message }) => (message.text === 'slow' ? held.opened : null),
    });
    const answered = vi.fn();
    void parts.channel
      .in(parts.adapter.request('quick', 'slow'))
      .then(({ status }) => answered(status, parts.host.runs.length));
    return { ...parts, held, answered };
  }

  it('waits until every message of the request is stored', async () => {
    const { clock, held, answered } = await heldUp();
    await clock.advance(29_999);
    expect(answered).not.toHaveBeenCalled();
    held.open();
    await clock.advance(0);

    expect(answered).toHaveBeenCalledWith(200, 2);
  });

  it('is 503 after 30 s, and the message is still stored when it gets through', async () => {
    const { clock, held, answered, host, errors } = await heldUp();
    await clock.advance(30_000);
    held.open();
    await clock.advance(0);

    expect(answered).toHaveBeenCalledWith(503, 1);
    expect(errors).toMatchObject([{ code: 'chat_request', message: expect.stringContaining('30000 ms') }]);
    expect(host.runs).toHaveLength(2);
  });

  it('is 503 when one of the messages fails', async () => {
    const { clock, held, answered } = await heldUp();
    await clock.advance(0);
    held.fail(new Error('down'));
    await clock.advance(0);

    expect(answered).toHaveBeenCalledWith(503, 1);
  });

  it("depends on no other request's messages", async () => {
    const { deliver, answered } = await heldUp();

    expect(await deliver({ threadId: 'test:direct-2' })).toBe(200);
    expect(answered).not.toHaveBeenCalled();
  });

  it('is 503 before the start and after the stop', async () => {
    const unstarted = testChannel();
    const { channel, deliver } = await startedChannel();
    await channel.stop();

    expect((await unstarted.channel.in(unstarted.adapter.request())).status).toBe(503);
    expect(await deliver()).toBe(503);
  });

  it("stays the adapter's own when a consumer from before the request hands the message over", async () => {
    const queue = gate();
    const { adapter, deliver, host, errors } = await withHandler(
      async () => queue.open() ?? new Response(null, { status: 202 }),
    );
    const consumer = queue.opened.then(() => adapter.receive()).catch(() => 'failed');
    host.fail(Infinity);

    expect(await deliver()).toBe(202);
    expect(await consumer).toBe('failed');
    expect(errors).toHaveLength(1);
  });
});
