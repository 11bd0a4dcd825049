import { hash } from 'node:crypto';
import type { StepChannel } from '../../core/channel.js';
import { ValidationError } from '../../core/errors.js';
import { type ChannelMessage, type Prose, paragraphs } from '../../core/outgoing.js';
import type { Attempt } from './attempt.js';
import type { Scope } from './scope.js';

export interface Destination {
  channel: StepChannel;
  address: string;
}

export type Sender = Pick<Scope, 'attempt' | 'leash'>;

/** Sends a message, but for what an earlier attempt has. Once some of it has arrived, its words are on record. */
export async function sendOnce({ attempt, leash }: Sender, message: ChannelMessage, { channel, address }: Destination) {
  const { id: runId, request } = attempt.claim;
  const { kind, key, title, body } = message;
  const sent = {
    has: (key: string) => attempt.recall(`sent:${key}`) !== undefined,
    add: (part: string) =>
      Promise.all([
        kind === 'message' &&
          !saidAt(attempt, key) &&
          attempt.record(`said:${key}`, title ? { title, body } : { body }),
        attempt.record(`sent:${part}`, true),
      ]),
  };
  if (sent.has(key)) return;
  await channel.out(message, address, { signal: leash.failed.signal, sent, runId, meta: request.meta });
}

/** Like `sendOnce`, but other words than an earlier attempt's go out as well. */
export function sendReply(sender: Sender, key: string, { title, body }: Prose, to: Destination): Promise<void> {
  const earlier = saidAt(sender.attempt, key);
  const text = paragraphs(title, body);
  const changed = earlier && paragraphs(earlier.title, earlier.body) !== text;
  const revision = changed ? `${key}~${hash('sha256', text).slice(0, 16)}` : key;
  return sendOnce(sender, { kind: 'message', key: revision, title, body }, to);
}

function saidAt(attempt: Attempt, key: string): Prose | undefined {
  return attempt.recall(`said:${key}`) as Prose | undefined;
}

export function findChannel({ runtime: { channels } }: Attempt, name: string): StepChannel {
  const channel = channels.get(name);
  if (channel) return channel;
  throw new ValidationError(`The engine has no such channel. It has: ${[...channels.keys()].join(', ')}.`);
}
