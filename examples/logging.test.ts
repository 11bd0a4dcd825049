import { createTestBot } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { addLogging } from './logging.js';

it('logs each message and each send', async () => {
  const { channel, adapter, send } = createTestBot({ agents: [] });
  const lines: string[] = [];
  addLogging(channel, (line) => lines.push(line));
  const post = () =>
    channel.out({ kind: 'message', key: 'key', body: 'hi' }, channel.to({ adapter: 'test', threadId: 'room' }));

  await send('hello');
  await send('');
  await post();
  adapter.fail();
  await expect(post()).rejects.toThrow('a send failed');

  expect(lines).toEqual(['in test skipped 0 ms', 'in test refused 0 ms', 'out test sent', 'out test failed']);
});
