import type { ChatActions } from '../../channel/outbound/chat-actions.js';
import { TIMED_OUT, within } from '../../core/clock.js';
import type { Site } from '../http/site.js';

const WAIT_MS = 1000;
const KEEP_MS = 60_000;

export type ChatNames = (chat: { channel?: string; address: string }) => Promise<string | undefined>;

/** Those of the first channel that reaches a chat. */
export function actionsAt(channels: Site['channels'], address: string): ChatActions | undefined {
  for (const channel of channels) {
    try {
      const actions = channel.actionsAt(address);
      if (actions?.channelId()) return actions;
    } catch {
      // It lacks the adapter, or that has no such thread.
    }
  }
  return undefined;
}

/** Asks the platform what a chat is called. A page does without the name sooner than wait or fail for it. */
export function createChatNames({ channels, engine: { clock } }: Site): ChatNames {
  const names = new Map<string, Promise<string | undefined>>();
  let keptSince = clock.now();

  async function ask(name: string | undefined, address: string): Promise<string | undefined> {
    return actionsAt(name ? channels.filter((channel) => channel.name === name) : channels, address)?.chatName();
  }

  return async ({ channel, address }) => {
    if (clock.now() - keptSince > KEEP_MS) {
      names.clear();
      keptSince = clock.now();
    }
    const key = `${channel} ${address}`;
    const asking = names.get(key) ?? ask(channel, address).catch(() => undefined);
    names.set(key, asking);
    const name = await within(clock, WAIT_MS, asking);
    return name === TIMED_OUT ? undefined : name;
  };
}
