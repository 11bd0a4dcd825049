import type { ChatChannel } from '../channel/chat-channel.js';
import type { Agent } from '../host/engine/agent.js';
import type { BotAgent } from './options.js';

/** Fills in what a bot's agent may leave out. */
export function toAgent(agent: BotAgent, channel: ChatChannel): Agent {
  const given = typeof agent === 'function' ? { run: agent } : agent;
  const named = { ...given, name: given.name ?? 'assistant', channels: given.channels ?? [channel.on()] };
  if ('run' in named) return named;
  return { ...named, conversation: named.conversation ?? true, reply: named.reply ?? 'stream' };
}
