// Each adapter and the provider read their own environment variables. README.md lists the rest.
import { anthropic } from '@ai-sdk/anthropic';
import { createSlackAdapter } from '@chat-adapter/slack';
import { createTelegramAdapter } from '@chat-adapter/telegram';
import { createAssistant } from './assistant.js';

const { MEMBERS = '', LEADS = '', SLACK_ROOM } = process.env;
if (!SLACK_ROOM) throw new Error("Set SLACK_ROOM to the id of the team's channel.");

const { bot, digest } = await createAssistant({
  adapters: [createSlackAdapter(), createTelegramAdapter()],
  model: anthropic('claude-sonnet-4-5'),
  members: MEMBERS.split(/[\s,]+/),
  leads: LEADS.split(/[\s,]+/),
  room: { adapter: 'slack', threadId: `slack:${SLACK_ROOM.trim()}:` },
  buildMs: 20_000,
  http: {},
});
await bot.start();
digest.resume();
