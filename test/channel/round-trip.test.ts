import { createTestHost } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { testChannel } from '../support/channel.js';

it('stores a webhook as a run, and posts a reply to the address of that run', async () => {
  const { channel, adapter } = testChannel();
  const host = createTestHost();
  await channel.start(host);

  const answer = await channel.in!(adapter.request('hi'));
  await channel.out({ kind: 'message', key: 'reply', body: 'hello' }, host.runs[0]!.address);
  await channel.stop();

  expect(answer.status).toBe(200);
  expect(host.runs).toMatchObject([{ agent: 'agent', input: { message: { text: 'hi' } } }]);
  expect(adapter.posts).toEqual([{ threadId: 'test:direct', text: 'hello' }]);
  expect(host.clock.pending).toBe(0);
});
