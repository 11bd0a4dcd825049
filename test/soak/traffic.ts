/** The model answers a question. A step answers clicks and messages, at a fraction of the cost. */
const PLAIN = ['question', 'click', 'message', 'message'] as const;
/** These ask the sender. An `ask` is answered by the next update, and a `poll` never. */
const ASKING = ['ask', 'ask', 'poll'] as const;
/** Of 100 questions, these have the model call the tool of that name before it answers. */
const WITH_TOOL = ['order', 'order', 'remind', 'remind', 'handover', 'pay', 'pay', 'pay', 'pay', ...ASKING] as const;

/** What cuts a call off. */
export const CAUSES = ['kill', 'stop', 'timeout', 'lost lease'] as const;
export type Cause = (typeof CAUSES)[number];

/**
 * A message or a click, an answer that is `typed` or a `choice`, or what staff do: `say` and `resume`.
 * Its id is its place in the traffic, and in its text.
 */
export interface Update {
  id: number;
  chat: number;
  kind: (typeof PLAIN | typeof WITH_TOOL)[number] | 'typed' | 'choice' | 'say' | 'resume';
  /** Its model wants a second payment, but the next update corrects it during the first. */
  steered?: boolean;
  /** The chat's latest update with a tool. Its sender waits for that, so that only the planned runs are steered. */
  behind?: Update;
  /** Its first call hangs until this cuts it off. */
  heldFor?: Cause;
  /** What a `choice` clicks on, once the question is in the chat. */
  button?: { messageId: number; data: string };
  /** It reaches a paused chat, and the bot never answers it. */
  paused?: boolean;
  /** It is the last to reach a paused chat, so the bot answers it once the pause has ended. */
  answeredLate?: boolean;
}

/** Stands in a prompt's ids for the note that staff have handed the chat back. */
export const HANDED_BACK = -1;
/** The same for the note that ends a steered turn. */
export const UNFINISHED = -2;

export type Random = () => number;

/** Numbers from 0 up to 1, by a linear congruential generator. */
export function seeded(seed: number): Random {
  let state = seed;
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

/**
 * `size` messages and clicks, with staff's part between them.
 * A third follow one of the same chat at once, so that their order is at stake.
 */
export function planTraffic(size: number, chats: number, random: Random): Update[] {
  const updates: Update[] = [];
  let [chat, left, takeovers, asks] = [1, size, 0, 0];
  const callers = new Map<number, Update>();
  // A short soak needs a larger share of tools, to have some of each.
  const among = Math.min(size / 8, 100);
  const plain = () => PLAIN[Math.floor(random() * PLAIN.length)]!;
  function add(kind: Update['kind'], more?: Partial<Update>) {
    const update: Update = { id: updates.length, chat, kind, ...more };
    updates.push(update);
    if (isStaffs(update)) return;
    left--;
    // A click must not steer, so it waits only where it would overtake a run.
    if (kind === 'click' && callers.get(chat)?.kind !== 'poll') return;
    update.behind = callers.get(chat);
    if (callsTool(update)) callers.set(chat, update);
    else callers.delete(chat);
  }
  while (left > 0) {
    if (random() > 1 / 3) chat = 1 + Math.floor(random() * chats);
    let kind: Update['kind'] = plain();
    if (kind === 'question' && left > 4) kind = WITH_TOOL[Math.floor(random() * among)] ?? kind;
    // A correction may ask for a payment too, and be corrected in its turn.
    while (kind === 'pay' && left > 1 && random() < 0.4) {
      add('pay', { steered: true });
      if (random() < 0.5) kind = 'question';
    }
    add(kind);
    if (kind === 'ask') add(++asks % 2 === 1 ? 'typed' : 'choice');
    if (kind !== 'handover') continue;
    add(plain(), { paused: true });
    add('say');
    add(plain(), { paused: true });
    add('say');
    if (++takeovers % 2 === 1) add('question', { answeredLate: true });
    add('resume');
    // It shows that the bot is back, and what it remembers of the pause.
    add('question');
  }
  return updates;
}

export const isStaffs = ({ kind }: Update) => kind === 'say' || kind === 'resume';
/** Staff's words overtake a chat's runs. To know what order to expect, the soak lets the run before these end first. */
export const waitsItsTurn = (update: Update, before?: Update) => isStaffs(update) || before?.kind === 'say';
export const callsTool = ({ kind, paused }: Update) => !paused && WITH_TOOL.some((tool) => tool === kind);
export const asksSender = ({ kind }: Update) => kind === 'ask' || kind === 'poll';
export const asksModel = (update: Update) => callsTool(update) || (update.kind === 'question' && !update.paused);

export const textOf = ({ id, kind }: Update) => `${kind}-${id}`;
export const reminderOf = ({ id }: Update) => `reminder-${id}`;
export const queryOf = ({ id }: Update) => `query-${id}`;
export const answerTo = (text: string) => `${text} has this answer`;
/** A question that is closed says so in a further line. */
export const isWhole = (text: string) => text.split('\n')[0] === answerTo(nameIn(text));
/** What a text is about, such as `question-7`. */
export const nameIn = (text: string) => /[a-z]+-\d+/.exec(text)?.[0] ?? '';
export const idIn = (text: string) => Number(nameIn(text).split('-')[1]);

/** The names of the posts that an update is to cause, in their order. The run that asked makes that of an answer. */
export function postsOf(update: Update): string[] {
  const { id, kind, paused, steered } = update;
  if (paused || steered || kind === 'resume') return [];
  if (asksSender(update)) return kind === 'ask' ? [queryOf(update)] : [queryOf(update), textOf(update)];
  return kind === 'order' ? [`receipt-${id}`, `ticket-${id}`, textOf(update)] : [textOf(update)];
}

export function toWebhook(update: Update): string {
  const { id, chat, kind } = update;
  const from = { id: chat, is_bot: false, first_name: 'Ada' };
  const message = { message_id: id + 1, date: 1_700_000_000, chat: { id: chat, type: 'private' } };
  // A chat's plain clicks are all on one button's message, so only their own ids tell them apart.
  const { messageId, data } = update.button ?? {
    messageId: 1,
    data: `chat:${JSON.stringify({ a: 'pick', v: textOf(update) })}`,
  };
  const click = { id: `${id}`, from, chat_instance: `${chat}`, data, message: { ...message, message_id: messageId } };
  const isClick = kind === 'click' || kind === 'choice';
  const content = isClick ? { callback_query: click } : { message: { ...message, from, text: textOf(update) } };
  return JSON.stringify({ update_id: id + 1, ...content });
}
