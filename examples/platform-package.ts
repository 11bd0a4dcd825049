import { Chat, type StateAdapter } from 'chat';
import { type ChatChannelOptions, type ChatIngress, chatChannel, type IChatPlatform, ValidationError } from 'chatlane';

/** The client of a platform that is reached over a socket. */
export interface RoomClient {
  readonly connected: boolean;
  open(signal: AbortSignal): Promise<void>;
  close(): Promise<void>;
  /** The platform drops a second message with the same id. */
  send(message: { room: string; text: string; id: string }, signal: AbortSignal): Promise<void>;
}

function roomPlatform(client: RoomClient): IChatPlatform {
  return {
    online: () => client.connected,
    prepare({ threadId, text, key }) {
      if (threadId.endsWith(':announcements')) throw new ValidationError('That room is read-only.');
      return (signal) => client.send({ room: threadId, text, id: key }, signal);
    },
    conversationTarget: (_incoming, { threadId, channelId, message }) => ({
      account: 'team',
      chat: threadId,
      audience: `room:${channelId}`,
      text: message.text,
    }),
  };
}

/** What the package exports. It knows the transport; its user decides who is let in. */
export function roomChannel(
  ingress: ChatIngress,
  client: RoomClient,
  { state, allowMessage }: { state: StateAdapter } & Pick<ChatChannelOptions, 'allowMessage'>,
) {
  return chatChannel({
    allowMessage,
    name: 'rooms',
    chat: new Chat({
      userName: 'bot',
      adapters: { [ingress.name]: ingress },
      state,
      logger: 'warn',
    }),
    adapters: [ingress],
    connect: ({ signal }) => client.open(signal),
    disconnect: () => client.close(),
    platform: roomPlatform(client),
  });
}
