import { TIMED_OUT, within } from '../../core/clock.js';
import type { Site } from '../http/site.js';

const WAIT_MS = 1000;
const KEEP_MS = 60_000;

export type ChatNames = (chat: { channel: string; address: string }) => Promise<string | undefined>;

/** Asks the platform what a chat is called. A page does without the name sooner than wait or fail for it. */
export function createChatNames({ channels, engine: { clock } }: Site): ChatNames {
  const names = new Map<string, Promise<string | undefined>>();
  let keptSince = clock.now();

  async function ask(name: string, address: string): Promise<string | undefined> {
    const channel = channels.find((channel) => channel.name === name);
    return channel?.actionsAt(address)?.chatName();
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
