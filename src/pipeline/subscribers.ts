import type { ChannelSubscription } from '../core/subscriptions.js';
import type { IntakeContext } from './intake-context.js';

/** Whether a subscription is for this kind of message. Its filter is not asked: that is owed the finished payload. */
export function covers({ channel, adapter, events }: ChannelSubscription, ctx: IntakeContext): boolean {
  return (
    channel === ctx.channel.name &&
    (adapter === undefined || adapter === ctx.incoming.adapter) &&
    events.includes(ctx.payload.event)
  );
}

export function hasSubscriber(ctx: IntakeContext): boolean {
  return ctx.host.agents.some(({ channels }) => channels.some((subscription) => covers(subscription, ctx)));
}
