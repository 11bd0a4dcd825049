// Compiled, never run: real adapters and states need no cast.
import { createDiscordAdapter } from '@chat-adapter/discord';
import { createGoogleChatAdapter } from '@chat-adapter/gchat';
import { createGitHubAdapter } from '@chat-adapter/github';
import { createSlackAdapter } from '@chat-adapter/slack';
import { createMemoryState } from '@chat-adapter/state-memory';
import { createTeamsAdapter } from '@chat-adapter/teams';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { createWhatsAppAdapter } from '@chat-adapter/whatsapp';
import { createBot } from 'chatlane/bot';

export const create = () =>
  createBot({
    adapters: [
      createDiscordAdapter(),
      createGoogleChatAdapter(),
      createGitHubAdapter(),
      createSlackAdapter(),
      createTeamsAdapter(),
      createTelegramAdapter(),
      createWhatsAppAdapter(),
    ],
    state: createMemoryState(),
    allowMessage: ({ message }) => message.author.userId === 'me',
    agents: [
      ({ input, context }) => context.reply(input.message.text),
      { name: 'function', run: ({ input, context }) => context.reply(input.message.text) },
      { name: 'model', model: 'provider/model', instructions: 'Be brief.' },
      // @ts-expect-error An agent needs `run` or `model`.
      { instructions: 'Be brief.' },
    ],
  });
