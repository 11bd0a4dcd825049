// Checked by types.test.ts, and never run.
import { anthropic } from '@ai-sdk/anthropic';
import { createSlackAdapter } from '@chat-adapter/slack';
import { createMemoryState } from '@chat-adapter/state-memory';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { type ToolSet, tool } from 'ai';
import { chat, compose, logger, type RunChannel, replyOnFailure, skipBots, splitText, when } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { defineAgent, defineTool, type Engine, type RunContext } from 'chatlane/engine';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';

declare module 'chatlane' {
  interface ExecutionState {
    plan?: 'free' | 'paid';
  }
}
declare const context: RunContext;
declare const fromMcp: ToolSet;
const model = anthropic('any');
const base = { name: 'agent', channels: [chat.on()] };
const inputSchema = z.object({ city: z.string() });

defineAgent({ ...base, run: ({ input, context }) => context.reply(input.message.text) }).run({
  input: context.input,
  context,
});
expectTypeOf(defineAgent({ ...base, model }).maxSteps).toEqualTypeOf<number | undefined>();
defineAgent({
  ...base,
  model,
  instructions: ({ state }) => `The plan is ${state.plan}.`,
  modelOptions: { temperature: 0, topK: 3 },
  tools: {
    ...fromMcp,
    ours: defineTool({ description: '', inputSchema, execute: ({ city }, { context }) => context.reply(city) }),
    theirs: tool({ inputSchema, execute: ({ city }) => city }),
    trusted: { ...tool({ inputSchema, execute: () => 1 }), trust: { guardWhenTainted: false } },
  },
});
// @ts-expect-error the engine does the retrying
defineAgent({ ...base, model, modelOptions: { maxRetries: 2 } });
// @ts-expect-error no such way to reply
defineAgent({ ...base, model, reply: 'shout' });

expectTypeOf(context.once('n', async () => 1)).toEqualTypeOf<Promise<number>>();
expectTypeOf(context.channels.findOneOrFail('chat')).toEqualTypeOf<RunChannel>();
// @ts-expect-error only a step edits the history
context.history = [];

const bot = createBot({
  adapters: [createTelegramAdapter(), createSlackAdapter()],
  state: createMemoryState(),
  allowMessage: ({ message }) => message.author.isBot === false,
  agent: ({ input, context }) => context.reply(input.message.text),
});
expectTypeOf(bot.engine.runs).toEqualTypeOf<Engine['runs']>();
bot.intake.use(compose([logger(), skipBots(), (ctx, next) => (ctx.meta.seen ? undefined : next())]));
bot.execution.use(when((ctx) => ctx.state.plan === 'paid', compose([logger(), replyOnFailure('Sorry.')])));
bot.outbound.use(when((ctx) => ctx.target.adapter === 'slack', compose([splitText(), logger()])));
// @ts-expect-error a step of another stack
bot.execution.use(splitText());
// @ts-expect-error a group with a step of another stack
bot.intake.use(compose([skipBots(), splitText()]));
// @ts-expect-error who may write has no default
createBot({ adapters: [createTelegramAdapter()], agent: { model } });
