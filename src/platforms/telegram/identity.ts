import type { Adapter } from 'chat';
import { wrap } from '../wrap.js';
import type { Inside } from './inside.js';

const laterBots = new WeakMap<Adapter, string>();

/** The bot's id, if another bot had this state before it. Each bot counts its updates and direct messages anew. */
export function laterBotOf(adapter: Adapter): string | undefined {
  return laterBots.get(adapter);
}

/** The adapter takes no update until `getMe` has answered, and asks again if that fails. */
export function rememberFirstBot(adapter: Inside): void {
  wrap(adapter, 'telegramFetch', (call) => (method, ...rest) => {
    const answer = call(method, ...rest);
    return method === 'getMe' ? answer.then(compare) : answer;
  });

  async function compare<Me>(me: Me): Promise<Me> {
    const { id } = me as { id: number };
    const state = adapter.chat.getState();
    const key = `chatlane:first-bot:${adapter.name}`;
    const read = () => state.get<{ id: number }>(key);
    const first = (await read()) ?? (await state.setIfNotExists(key, { id }).then(read));
    if (first && first.id !== id) laterBots.set(adapter, String(id));
    return me;
  }
}
