import type { Attempt } from '../attempt/attempt.js';
import { type Destination, recordAt, type Sender } from '../replies/send.js';

/** Where a question is to go. `isDefault` if the code named no address, so that `privateNotices` may choose another. */
export type Asked = Destination & {
  /** Neither a `guard`, which is the engine's doing, nor a `question` to the sender counts as the agent's answer. */
  kind: 'notice' | 'guard' | 'question';
  isDefault?: boolean;
};

/** Where a notice goes. Nowhere, if it is private and the channel has no chat in which someone can decide. */
export async function routeNotice(attempt: Attempt, position: string, wanted: Asked): Promise<Asked | undefined> {
  const { channel } = wanted;
  const earlier = attempt.messages.find(position);
  // A notice stays where it was posted, whatever the options or `approvers` say by now.
  if (earlier?.target?.channel === channel.name) {
    const { kind } = earlier.progress;
    return { channel, address: earlier.target.address, kind: kind === 'guard' ? kind : wanted.kind };
  }
  // By the spec, a plain channel's `approve()` posts to the run's own chat. A guard's notice names a tool and its input.
  if (!(channel.privateNotices ?? wanted.kind === 'guard') || !wanted.isDefault) return wanted;
  if (earlier) return undefined;

  const { defaultAddress: address } = channel;
  if (address === undefined) return (await channel.senders.reachesApprover(attempt.claim.request)) ? wanted : undefined;
  return { channel, address, kind: attempt.isSource(channel.name, address) ? wanted.kind : 'guard' };
}

/** Gives `onError` the link of a notice that goes nowhere. It is recorded as sent, to no chat, so a replay is silent. */
export async function reportNotice(sender: Sender, position: string, approvalId: string, wanted: Asked): Promise<void> {
  const { attempt } = sender;
  if (attempt.messages.find(position)) return;
  let [link, cause]: [string?, unknown?] = [];
  try {
    link = await wanted.channel.approvalUrl?.({ approvalId });
  } catch (error) {
    cause = error;
  }
  const how = link ? `Decide it at ${link} and` : 'Decide it with engine.approvals, and';
  attempt.report(
    `waits for an approval that was not posted, since no approver reads its chat. ${how} set "defaultAddress" to a chat that one reads`,
    cause,
  );
  const record = Object.assign(recordAt(sender, position, wanted, 'guard'), { target: undefined });
  await attempt.messages.noteArrival(record, position);
}
