// Compiled, never run: real adapters and states need no cast.
import { createDiscordAdapter } from '@chat-adapter/discord';
import { createGoogleChatAdapter } from '@chat-adapter/gchat';
import { createGitHubAdapter } from '@chat-adapter/github';
import { createSlackAdapter } from '@chat-adapter/slack';
import { createMemoryState } from '@chat-adapter/state-memory';
import { createTeamsAdapter } from '@chat-adapter/teams';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { createWhatsAppAdapter } from '@chat-adapter/whatsapp';
import { streamText, ToolLoopAgent, tool } from 'ai';
import type { ExecutionContext, RunContext } from 'chatlane';
import { type BotAgent, createBot } from 'chatlane/bot';
import { defineAgent } from 'chatlane/engine';
import { z } from 'zod';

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

const model = 'provider/model';
const tools = { look: tool({ inputSchema: z.object({}), execute: () => 'seen' }) };

export const agents: BotAgent[] = [
  new ToolLoopAgent({ model, tools }),
  { stream: ({ messages, abortSignal }) => streamText({ model, messages, abortSignal }), stallMs: 1000 },
  defineAgent({ name: 'own', channels: [], stream: (call) => new ToolLoopAgent({ model }).stream(call) }),
  ({ context }) => context.reply(streamText({ model, messages: context.history }).textStream),
  ({ input, context }) =>
    streamText({ model, messages: [...context.history, { role: 'user', content: input.message.text }] }),
  // @ts-expect-error It has to return a stream's result.
  { stream: () => 'hello' },
];

/** A step still reads and writes its history as `ExecutionContext['prompt']`s, and its context is still a run's. */
export function editHistory(ctx: ExecutionContext, message: ExecutionContext['prompt']): RunContext {
  ctx.history.push(message);
  ctx.history.unshift({ role: 'user', content: [{ type: 'anything' }] });
  ctx.history = ctx.history.filter(({ files }) => !files).map((one) => ({ ...one, content: 'cut' }));
  ctx.history = [message, ...ctx.history.slice(1)];
  for (const one of ctx.history) if (typeof one.content === 'string') one.content = one.content.trim();
  return ctx;
}
