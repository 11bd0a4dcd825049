import { ChatError, compose, createChatIngressAdapter, retryRateLimit, splitText, when } from 'chatlane';
import { createTestAdapter, createTestHost } from 'chatlane/testing';
import koaCompose from 'koa-compose';
import { expect, it } from 'vitest';
import { gate, startedChannel, testChannel } from '../support/channel.js';

const redact = (_, next) => next();
const LONG = 'secret '.repeat(1000);
const passedBy = { message: expect.stringContaining('passes the rest of that group by') };

it.each([
  ['splitText', koaCompose([splitText(), redact])],
  ['a group of ours', koaCompose([compose([splitText()]), redact])],
  ['splitText, inside a group of ours', compose([koaCompose([splitText(), redact])])],
])('reports that a foreign compose lets the parts of %s pass a step by', async (_, group) => {
  const { send, errors } = await startedChannel({ edit: ({ outbound }) => outbound.use(group) });
  await send('short');
  expect(errors).toEqual([]);
  await send(LONG);

  expect(errors[0]).toMatchObject(passedBy);
});

it('reports the same of a second try', async () => {
  const edit = ({ outbound }) => outbound.use(koaCompose([retryRateLimit(), redact]));
  const { send, errors, adapter, clock } = await startedChannel({ edit });
  adapter.fail(1, new ChatError('chat_request', 'Too many.', { retryAfterMs: 1000 }));
  await Promise.all([send(), clock.advance(1000)]);

  expect(errors).toMatchObject([passedBy]);
});

it('reports nothing of a step that hands its next() on', async () => {
  const { send, errors } = await startedChannel({
    edit: ({ outbound }) => outbound.use(when(() => true, splitText())),
  });
  await send(LONG);

  expect(errors).toEqual([]);
});

it('refuses a second channel on one adapter for as long as the first is started', async () => {
  const first = await startedChannel();
  const second = testChannel({}, first.adapter);
  const host = createTestHost();

  await expect(second.channel.start(host)).rejects.toThrow('wrapped twice');
  await expect(testChannel({}, first.adapter).chat.initialize()).rejects.toThrow('wrapped twice');
  expect(await first.deliver()).toBe(200);
  expect([first.host.runs.length, host.runs.length]).toEqual([1, 0]);

  await first.channel.stop();
  await second.channel.start(host);
  await second.channel.in!(first.adapter.request('hi'));
  await expect(first.channel.start(first.host)).rejects.toThrow('wrapped twice');
  await second.channel.stop();
  expect([first.host.runs.length, host.runs.length]).toEqual([1, 1]);
});

it("reports an adapter that throws after the webhook's timeout", async () => {
  const [slow, cause] = [gate<Response>(), new Error('Late.')];
  const adapter = Object.assign(createTestAdapter(), { handleWebhook: () => slow.opened });
  const { deliver, errors, clock } = await startedChannel({ adapter, webhookTimeoutMs: 1000 });
  expect(await deliver()).toBe(503);
  slow.fail(cause);
  await clock.advance(0);

  expect(errors).toMatchObject([{ message: expect.stringContaining('the adapter threw'), cause }]);
});

it.each([0, 1.5, '1600'])('refuses the limit %j by its name', (limit: never) => {
  expect(() => createChatIngressAdapter(createTestAdapter(), { maxChars: limit })).toThrow('maxChars');
  expect(() => testChannel({ bodyLimitBytes: limit })).toThrow('bodyLimitBytes');
});
