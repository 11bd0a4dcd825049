import { createTestAdapter, createTestHost } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { KNOWN_ADAPTERS } from '../../src/platforms/index.js';
import { testChannel } from '../support/channel.js';

async function start(name: string) {
  const { channel, adapter } = testChannel({}, createTestAdapter({ name }));
  const host = createTestHost();
  await channel.start(host);
  const send = (body: string) =>
    channel.out({ kind: 'message', key: 'key', body }, channel.to({ adapter: name, threadId: `${name}:direct` }));
  return { channel, adapter, host, send };
}

it.each(['matrix', 'constructor'])(
  'escapes nothing, and reads only the shared codes, for the unknown adapter %s',
  async (name) => {
    const { adapter, send } = await start(name);
    const text = '<!channel> @all {{emoji:wave}}'.padEnd(4096, '&');
    await send(text);
    adapter.fail(1, Object.assign(new Error('No'), { code: 'PERMISSION_DENIED' }));

    await expect(send('hi')).rejects.toMatchObject({ retryable: false, mayBeDelivered: false });
    expect(adapter.posts).toMatchObject([{ text }]);
  },
);

it.each(Object.keys(KNOWN_ADAPTERS))('works with a test adapter that is named %s', async (name) => {
  const { channel, adapter, host, send } = await start(name);
  await channel.in!(adapter.request('hi'));
  await send('hello');
  adapter.fail(1, null);

  await expect(send('again')).rejects.toMatchObject({ code: 'chat_request', retryable: true });
  expect(host.runs).toMatchObject([{ input: { message: { text: 'hi' } } }]);
  expect(adapter.posts).toMatchObject([{ text: 'hello' }]);
});
