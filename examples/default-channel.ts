import { Chat, type StateAdapter } from 'chat';
import { type ChatIngress, chat, chatChannel } from 'chatlane';
import { createMemoryStore, defineAgent, Engine } from 'chatlane/engine';

export const echo = defineAgent({
  name: 'echo',
  channels: [chat.on()],
  run: ({ input, context }) => context.channels.findOneOrFail('chat').emit({ body: input.message.text }),
});

/** An echo bot on the default steps. Mount `channel.in`, then call `engine.start()`. */
export function createEchoBot(ingress: ChatIngress, state: StateAdapter, allowedUsers: string[]) {
  const channel = chatChannel({
    chat: new Chat({
      userName: 'echo',
      adapters: { [ingress.name]: ingress },
      state,
      logger: 'warn',
    }),
    adapters: [ingress],
    webhooks: [ingress.name],
    allowMessage: ({ message }) => allowedUsers.includes(message.author.userId),
  });
  return { channel, engine: new Engine({ store: createMemoryStore(), agents: [echo], channels: [channel] }) };
}
