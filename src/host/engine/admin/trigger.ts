import { hash } from 'node:crypto';
import { z } from 'zod';
import type { ChatChannel } from '../../../channel/chat-channel.js';
import { decodeAddress } from '../../../core/address.js';
import { ValidationError } from '../../../core/errors.js';
import type { RunRequest } from '../../../core/host.js';
import { checkOptions, idSchema } from '../../../core/options.js';
import type { Store } from '../../stores/store.js';
import type { Agent } from '../agent.js';
import { isSoundRequest } from '../damage.js';

export interface Trigger {
  agent: string;
  /** The chat that the run replies to. */
  address: string;
  /** What the agent gets in place of a message. */
  text: string;
  /** An agent gets one run for each key. */
  key: string;
  /** Default: that of the agent's latest run at the address, or the engine's only one. */
  channel?: string;
}

/** Intake refuses an id with a control character, so no real sender can have this one. */
const TRIGGER_AUTHOR = { id: '\u0001trigger', name: '(trigger)' };

const triggerSchema = z.strictObject({
  agent: z.string(),
  address: z.string(),
  text: z.string().regex(/\S/, 'expected a text'),
  key: idSchema,
  channel: z.string().optional(),
});

type Parts = { agents: readonly Agent[]; channels: Map<string, ChatChannel>; store: Store };

/** The request for a run that no message started. It shares the memory and the queue of the latest run at its address. */
export async function triggerRequest(trigger: Trigger, { agents, channels, store }: Parts): Promise<RunRequest> {
  checkOptions('trigger', triggerSchema, trigger, ValidationError);
  const { address, text, key } = trigger;
  const agent = agents.find(({ name }) => name === trigger.agent);
  if (!agent) {
    throw new ValidationError(`trigger: "agent" is not one of: ${agents.map(({ name }) => name).join(', ')}.`);
  }
  const target = decodeAddress(address, Infinity);
  const found = await store.latestAt(agent.name, address);
  const latest = found && isSoundRequest(found) && found.address === address ? found : undefined;
  const channel = chooseChannel(channels, trigger.channel, latest?.channel);
  // Throws for a chat that the channel cannot reach.
  channel.to(target);

  const request: RunRequest = {
    agent: agent.name,
    channel: channel.name,
    subscriptionId: 'trigger',
    triggered: true,
    address,
    idempotencyKey: hash('sha256', JSON.stringify(['trigger', key])),
    // The text is the owner's, and so trusted. Loading the memory adds that memory's taint.
    taint: [],
    input: {
      ...target,
      event: latest && latest.input.event !== 'direct' ? 'mention' : 'direct',
      channelId: latest?.input.channelId ?? channel.gesturesAt(address)?.channelId() ?? target.threadId,
      message: { id: '', text, author: TRIGGER_AUTHOR },
    },
  };
  if (agent.conversation && latest?.conversation) return { ...request, conversation: { ...latest.conversation, text } };
  return { ...request, concurrency: latest?.concurrency ?? { key: `${channel.name}:${address}`, maxRuns: 1 } };
}

function chooseChannel(channels: Map<string, ChatChannel>, asked?: string, latest = ''): ChatChannel {
  const only = channels.size === 1 ? [...channels.values()][0] : undefined;
  const channel = asked === undefined ? (channels.get(latest) ?? only) : channels.get(asked);
  if (channel) return channel;
  throw new ValidationError(`trigger: "channel" has to be one of: ${[...channels.keys()].join(', ')}.`);
}
