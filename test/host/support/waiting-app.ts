// An app for the command to start. Its agent replies once a line arrives on standard input.
import { once } from 'node:events';
import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { chatChannel, createChatIngressAdapter } from 'chatlane';
import { createApp } from 'chatlane/app';
import { defineAgent } from 'chatlane/engine';
import { chatModule } from 'chatlane/module';
import { createTestAdapter } from 'chatlane/testing';

const adapter = createTestAdapter();
const { initialize } = adapter;
adapter.initialize = (chat) => initialize(chat).then(() => console.log('initialized'));
const test = createChatIngressAdapter(adapter);

const channel = chatChannel({
  chat: new Chat({ userName: 'bot', adapters: { test }, state: createMemoryState(), logger: 'silent' }),
  adapters: [test],
  allowMessage: () => true,
  connect: () => adapter.receive('hello'),
  disconnect: () => console.log(`disconnected after ${adapter.posts.length} reply`),
});

const agent = defineAgent({
  name: 'agent',
  channels: [channel.on()],
  async run({ context }) {
    console.log('running');
    await once(process.stdin, 'data');
    await context.channels.findOneOrFail('chat').emit({ body: 'hi' });
  },
});

export default createApp({ agents: [agent], modules: [chatModule({ channel })], http: { port: 0 } });
