import { chat } from 'chatlane';
import { createTestAdapter } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { startedChannel } from '../support/channel.js';

async function eventOf(message, overrides = {}) {
  const { deliver, host } = await startedChannel({
    adapter: Object.assign(createTestAdapter({ userName: 'help' }), { botUserId: 'U42' }, overrides),
    agents: [{ name: 'agent', channels: [chat.on({ events: ['direct', 'mention', 'message'] })] }],
  });
  await deliver(message);
  return host.runs[0].input.event;
}

it.each([
  ['write to x@help.example', 'message'],
  ['@helpdesk hi', 'message'],
  ['@help-desk hi', 'message'],
  ['@helpé hi', 'message'],
  ['https://social.example/@help', 'message'],
  ['<@U421> hi', 'message'],
  ['help me', 'message'],
  ['@HELP hi', 'mention'],
  ['thanks,\r\n@help.', 'mention'],
  ['(@help)', 'mention'],
  ['@helpdesk or @help?', 'mention'],
  ['请问@help你好', 'mention'],
  ['@U42 hi', 'mention'],
  ['<@U42> hi', 'mention'],
])('reads %j in a group as a %s', async (text, event) => {
  expect(await eventOf({ event: 'message', text })).toBe(event);
});

it('reads a mention in a direct chat as direct', async () => {
  expect(await eventOf({ event: 'mention', threadId: 'test:direct', text: '@help' })).toBe('direct');
});

it("believes the adapter's isMention", async () => {
  expect(await eventOf({ event: 'mention', text: 'no handle here' })).toBe('mention');
});

it('has no direct chats on an adapter without isDM', async () => {
  expect(await eventOf({ event: 'direct' }, { isDM: undefined })).toBe('message');
});

it("falls back to the Chat's user name", async () => {
  expect(await eventOf({ event: 'message', text: '@bot hi' }, { userName: '' })).toBe('mention');
});
