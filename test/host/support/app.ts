import type { ChatChannelOptions } from 'chatlane';
import { type AppOptions, createApp } from 'chatlane/app';
import { createMemoryStore } from 'chatlane/engine';
import { chatModule } from 'chatlane/module';
import { createTestClock, type TestMessage } from 'chatlane/testing';
import { onTestFinished } from 'vitest';
import { testChannel } from '../../support/channel.js';
import { echo } from './rig.js';

export const OWNER_TOKEN = 'a-token-that-only-the-owner-has';

/** An app on a free port, with one channel on the test adapter. It is not started. */
export function testApp({ http, ...options }: Partial<AppOptions> = {}, channelOptions?: Partial<ChatChannelOptions>) {
  const { channel, adapter, errors } = testChannel({
    approvalUrl: ({ approvalId }) => `${app.url}/approvals/${approvalId}`,
    privateNotices: false,
    ...channelOptions,
  });
  const clock = createTestClock();
  const app = createApp({
    store: createMemoryStore(),
    agents: [echo],
    modules: [chatModule({ channel })],
    http: { port: 0, ...http },
    clock,
    onError: (error) => errors.push(error),
    ...options,
  });
  onTestFinished(() => app.stop());

  const post = (body: string, path = '/channels/chat/test') => fetch(app.url + path, { method: 'POST', body });
  return {
    app,
    channel,
    adapter,
    clock,
    errors,
    post,
    /** Posts a webhook over HTTP, and resolves to the status. */
    send: async (message: TestMessage | string = {}, path?: string) =>
      (await post(await adapter.request(message).request.text(), path)).status,
    texts: () => adapter.posts.map(({ text }) => text),
  };
}

export async function startApp(...options: Parameters<typeof testApp>) {
  const parts = testApp(...options);
  await parts.app.start();
  return parts;
}
