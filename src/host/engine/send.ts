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
  const text = paragraphs(title, body);
  const revision = differs(saidAt(sender.attempt, key), text) ? `${key}~${hash('sha256', text).slice(0, 16)}` : key;
  return sendOnce(sender, { kind: 'message', key: revision, title, body }, to);
}

/** Like `sendOnce`, but an earlier attempt's words stand. Returns the words that the chat has. */
export async function sendByPosition(sender: Sender, key: string, prose: Prose, to: Destination): Promise<Prose> {
  const earlier = saidAt(sender.attempt, key);
  if (differs(earlier, paragraphs(prose.title, prose.body))) {
    sender.attempt.report(
      'emitted other words than an earlier attempt had in that place. They were not sent; reply() would have',
    );
  }
  const { title, body } = earlier ?? prose;
  await sendOnce(sender, { kind: 'message', key, title, body }, to);
  return { title, body };
}

/** Whether a message of the agent's has arrived anywhere. With `orAsked`, the notice of an approval counts too. */
export function hasSent({ claim }: Attempt, orAsked = false): boolean {
  const counts = (key: string) =>
    key.startsWith('sent:') && !key.includes(':step:') && (orAsked || !key.includes(':leave'));
  return [...claim.journal.keys()].some(counts);
}

function differs(earlier: Prose | undefined, text: string): boolean {
  return earlier !== undefined && paragraphs(earlier.title, earlier.body) !== text;
}

function saidAt(attempt: Attempt, key: string): Prose | undefined {
  return attempt.recall(`said:${key}`) as Prose | undefined;
}

export function findChannel({ runtime: { channels } }: Attempt, name: string): StepChannel {
  const channel = channels.get(name);
  if (channel) return channel;
  throw new ValidationError(`The engine has no such channel. It has: ${[...channels.keys()].join(', ')}.`);
}
