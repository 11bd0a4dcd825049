import type { Post } from './stand-ins.js';
import { answerTo, idIn, textOf, type Update } from './traffic.js';

export interface Evidence {
  updates: Update[];
  /** What the store holds at the end. */
  runs: { text: string; status: string }[];
  /** In the order that the platform took them. */
  posts: Post[];
  /** The ids of the user's messages in each call of the model. */
  prompts: number[][];
  /** A line `<life> <text>` for each send that a process saw to its end. */
  sendLog: string[];
  killedAt: Map<number, number>;
}

const DELAY_NOTICE = 'This is taking longer';

/** Returns the ids of the updates that break each promise, and counts the repeats that are allowed. */
export function check({ updates, runs, posts, prompts, sendLog, killedAt }: Evidence) {
  const violations = {
    lost: [] as number[],
    'run twice': [] as number[],
    reordered: [] as number[],
    unanswered: [] as number[],
    'repeated without cause': [] as number[],
    'wrongly remembered': [] as number[],
    'stray posts': [] as string[],
  };
  const repeats = { kill: 0, lostAnswer: 0 };

  const statuses = updates.map((): string[] => []);
  for (const { text, status } of runs) statuses[idIn(text)]!.push(status);

  const ended = new Set(sendLog.map((line) => line.split(' ', 2).join(' ')));
  const latestPost = new Map<number, Post>();
  const latestInChat = new Map<number, number>();
  for (const post of posts.filter(({ text }) => !text.startsWith(DELAY_NOTICE))) {
    const update = updates[idIn(post.text)];
    if (update?.chat !== post.chat) {
      violations['stray posts'].push(post.text);
      continue;
    }
    const { id, chat } = update;
    if (id < (latestInChat.get(chat) ?? 0)) violations.reordered.push(id);
    latestInChat.set(chat, id);

    const earlier = latestPost.get(id);
    latestPost.set(id, post);
    if (!earlier) continue;
    const diedSince = (killedAt.get(earlier.life) ?? Infinity) < post.at && earlier.life !== post.life;
    if (earlier.answerLost) repeats.lostAnswer++;
    else if (diedSince && !ended.has(`${earlier.life} ${textOf(update)}`)) repeats.kill++;
    else violations['repeated without cause'].push(id);
  }

  const latestQuestion = new Map<number, number>();
  const expectedPrompts = new Map<number, string>();
  for (const update of updates) {
    const { id, chat, kind } = update;
    const [status, ...others] = statuses[id]!;
    if (!status) violations.lost.push(id);
    else if (status !== 'done' || latestPost.get(id)?.text !== answerTo(textOf(update))) violations.unanswered.push(id);
    if (others.length > 0) violations['run twice'].push(id);
    if (kind !== 'question') continue;
    expectedPrompts.set(id, [latestQuestion.get(chat) ?? [], id].flat().join());
    latestQuestion.set(chat, id);
  }
  // The bot remembers one turn, so each call shows which of the chat's questions was answered last.
  for (const prompt of prompts) {
    if (prompt.join() !== expectedPrompts.get(prompt.at(-1)!)) violations['wrongly remembered'].push(prompt.at(-1)!);
  }
  return { violations, repeats };
}
