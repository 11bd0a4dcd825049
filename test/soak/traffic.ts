/** A question is a message that the model answers. A step answers the rest, at a fraction of the cost. */
const KINDS = ['question', 'click', 'message', 'message'] as const;

/** A message or a click. Its id is its place in the traffic, and the only number in its text. */
export interface Update {
  id: number;
  chat: number;
  kind: (typeof KINDS)[number];
}

export type Random = () => number;

/** Numbers from 0 up to 1, by a linear congruential generator. */
export function seeded(seed: number): Random {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/** A third of the updates follow one of the same chat at once, so that their order is at stake. */
export function planTraffic(size: number, chats: number, random: Random): Update[] {
  let chat = 1;
  return Array.from({ length: size }, (_, id) => {
    if (random() > 1 / 3) chat = 1 + Math.floor(random() * chats);
    return { id, chat, kind: KINDS[Math.floor(random() * KINDS.length)]! };
  });
}

export const textOf = ({ id, kind }: Update) => `${kind}-${id}`;
export const answerTo = (text: string) => `${text} has this answer`;
export const idIn = (text: string) => Number(/^[a-z]+-(\d+)/.exec(text)?.[1]);

export function toWebhook(update: Update): string {
  const { id, chat, kind } = update;
  const from = { id: chat, is_bot: false, first_name: 'Ada' };
  const message = { message_id: id + 1, date: 1_700_000_000, chat: { id: chat, type: 'private' } };
  const data = `chat:${JSON.stringify({ a: 'pick', v: textOf(update) })}`;
  // A chat's clicks are all on one button's message, so only their own ids tell them apart.
  const content =
    kind === 'click'
      ? {
          callback_query: { id: `${id}`, from, chat_instance: `${chat}`, data, message: { ...message, message_id: 1 } },
        }
      : { message: { ...message, from, text: textOf(update) } };
  return JSON.stringify({ update_id: id + 1, ...content });
}
