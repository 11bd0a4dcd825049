import { startStandIn } from '../../../platforms/support/stand-in.js';
import { ok, telegram } from '../../../platforms/support/telegram.js';

export const FLORA = 5550001234;

/** Telegram on loopback. Flora has sent these texts, and each is polled until a poll's offset confirms it. */
export async function startTelegram(texts: string[], onEnd?: Parameters<typeof startStandIn>[1]) {
  const api = await startStandIn(telegram, onEnd);
  const raw = { chat: { id: FLORA, type: 'private' }, from: { id: FLORA, is_bot: false, first_name: 'Flora' } };
  let updates = texts.map((text, index) =>
    telegram.event({ id: index + 1, text, raw, chat: 'direct', from: 'person' }, api),
  ) as { update_id: number }[];
  api.intercept('/getUpdates', ({ body: { offset = 0, timeout } }) => {
    updates = updates.filter(({ update_id }) => update_id >= offset);
    // A long poll stays open.
    return updates.length === 0 && timeout > 0 ? new Promise(() => {}) : ok(updates);
  });
  return {
    api,
    adapter: telegram.createAdapter(api, { mode: 'polling' }),
    isConfirmed: () => updates.length === 0,
  };
}
