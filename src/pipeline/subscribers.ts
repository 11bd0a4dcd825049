import type { IntakeContext } from './intake-context.js';

/** Whether an agent subscribes to this kind of message. Filters are not asked: they are owed the finished payload. */
export function hasSubscriber({ host, channel, incoming, payload }: IntakeContext): boolean {
  return host.agents
    .flatMap((agent) => agent.channels)
    .some(
      ({ channel: name, adapter = incoming.adapter, events }) =>
        name === channel.name && adapter === incoming.adapter && events.includes(payload.event),
    );
}
