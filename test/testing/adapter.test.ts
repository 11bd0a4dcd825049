import { createTestAdapter } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { startedChannel } from '../support/channel.js';

it('gives each message a new id unless it has one', async () => {
  const { channel, adapter, host } = await startedChannel();
  await channel.in(adapter.request('a', { id: 'mine' }));
  await adapter.receive('a');

  expect(host.runs.map(({ input }) => input.message.id)).toEqual(['message-1', 'mine', 'message-2']);
});

it('redelivers with a clone of the request', async () => {
  const { channel, adapter, host } = await startedChannel();
  const webhook = adapter.request();
  const answers = [await channel.in({ ...webhook, request: webhook.request.clone() }), await channel.in(webhook)];

  expect(answers.map(({ status }) => status)).toEqual([200, 200]);
  expect(host.runs).toHaveLength(1);
});

it('names its threads after itself', async () => {
  const { deliver, host } = await startedChannel({ adapter: createTestAdapter({ name: 'own' }) });
  await deliver({}, { event: 'mention' }, { threadId: 'own:direct-2:7' });

  expect(host.runs.map(({ input }) => [input.event, input.threadId, input.channelId])).toEqual([
    ['direct', 'own:direct', 'own:direct'],
    ['mention', 'own:group', 'own:group'],
    ['direct', 'own:direct-2:7', 'own:direct-2'],
  ]);
});

it('lists only the posts that did not fail', async () => {
  const adapter = createTestAdapter();
  adapter.fail();

  await expect(adapter.postMessage('room', { raw: 'lost' })).rejects.toThrow('told to fail');
  await adapter.postMessage('room', { raw: 'hi' });
  expect(adapter.posts).toEqual([{ threadId: 'room', text: 'hi' }]);
});

it('says so when its channel was never started', async () => {
  await expect(createTestAdapter().receive()).rejects.toThrow('Start its channel first');
});
