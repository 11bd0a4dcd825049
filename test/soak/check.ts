import { checkTools, type ToolEvent } from './check-tools.js';
import type { Post } from './stand-ins.js';
import {
  answerTo,
  asksModel,
  callsTool,
  HANDED_BACK,
  idIn,
  isStaffs,
  nameIn,
  postsOf,
  reminderOf,
  textOf,
  type Update,
} from './traffic.js';

export interface Evidence {
  updates: Update[];
  /** What the store holds at the end. */
  runs: { text: string; status: string; skipped?: string; createdAt?: Date }[];
  /** In the order that the platform took them. */
  posts: Post[];
  /** The ids of the user's and staff's messages in each call of the model. */
  prompts: number[][];
  /** A line `<life> <text>` for each send that a process saw to its end. */
  sendLog: string[];
  toolEvents: ToolEvent[];
  /** The time that the model asked for, by the id of the update. */
  remindAt: Map<number, number>;
  killedAt: Map<number, number>;
}

export const REMEMBERED_MESSAGES = 4;
const DELAY_NOTICE = 'This is taking longer';

/** Returns the updates that break each promise, and counts the repeats that are allowed. */
export function check(evidence: Evidence) {
  const posts = checkPosts(evidence);
  const tools = checkTools(evidence.updates, evidence.toolEvents, evidence.killedAt);
  return {
    violations: {
      ...checkRuns(evidence, posts.latest),
      ...posts.violations,
      'reminded early': checkReminders(evidence),
      'wrongly remembered': checkMemory(evidence),
      ...tools.violations,
    },
    paymentsCutOff: tools.cutOff,
    repeats: { ...posts.repeats, tools: tools.repeats },
  };
}

function checkPosts({ updates, posts, sendLog, killedAt }: Evidence) {
  const violations = {
    reordered: [] as string[],
    'repeated without cause': [] as string[],
    'answered in a pause': [] as string[],
    'stray posts': [] as string[],
  };
  const repeats = { kill: 0, lostAnswer: 0 };

  const places = new Map(updates.flatMap(postsOf).map((name, place) => [name, place]));
  const ended = new Set(sendLog.map((line) => line.split(' ', 2).join(' ')));
  const latest = new Map<string, Post>();
  const placeOfChat = new Map<number, number>();
  for (const post of posts.filter(({ text }) => !text.startsWith(DELAY_NOTICE))) {
    const [name, update] = [nameIn(post.text), updates[idIn(post.text)]];
    const isReminder = update?.kind === 'remind' && name === reminderOf(update);
    if (update?.chat !== post.chat || !(isReminder || places.has(name))) {
      violations[update?.paused ? 'answered in a pause' : 'stray posts'].push(post.text);
      continue;
    }
    const reached = placeOfChat.get(post.chat) ?? -1;
    if (isReminder) {
      // It joins the queue when it is due, so its place is anywhere behind the run that asked for it.
      if (reached < places.get(textOf(update))!) violations.reordered.push(name);
    } else {
      if (places.get(name)! < reached) violations.reordered.push(name);
      placeOfChat.set(post.chat, places.get(name)!);
    }

    const earlier = latest.get(name);
    latest.set(name, post);
    if (!earlier) continue;
    const diedSince = (killedAt.get(earlier.life) ?? Infinity) < post.at && earlier.life !== post.life;
    if (earlier.answerLost) repeats.lostAnswer++;
    else if (diedSince && !ended.has(`${earlier.life} ${name}`)) repeats.kill++;
    else violations['repeated without cause'].push(name);
  }
  return { violations, repeats, latest };
}

function checkRuns({ updates, runs }: Evidence, latestPosts: Map<string, Post>) {
  const violations = { lost: [] as string[], 'run twice': [] as string[], unanswered: [] as string[] };
  const stored = new Map<string, Evidence['runs']>();
  for (const run of runs) stored.set(nameIn(run.text), [...(stored.get(nameIn(run.text)) ?? []), run]);

  function expectRun(name: string, posts: string[], paused = false) {
    const [run, ...others] = stored.get(name) ?? [];
    const isWhole = posts.every((post) => latestPosts.get(post)?.text === answerTo(post));
    if (!run) violations.lost.push(name);
    else if (run.status !== 'done' || (run.skipped === 'paused') !== paused || !isWhole)
      violations.unanswered.push(name);
    if (others.length > 0) violations['run twice'].push(name);
  }
  for (const update of updates) {
    if (update.kind !== 'resume') expectRun(textOf(update), postsOf(update), update.paused);
    if (update.kind === 'remind') expectRun(reminderOf(update), [reminderOf(update)]);
  }
  return violations;
}

/** A long queue can hide that a post is early. So this also reads when its run fell due, which is its `createdAt`. */
function checkReminders({ posts, runs, remindAt }: Evidence): string[] {
  return [...posts, ...runs.map(({ text, createdAt }) => ({ text, at: Number(createdAt) }))]
    .filter(({ text, at }) => text.startsWith('reminder-') && at < (remindAt.get(idIn(text)) ?? Infinity))
    .map(({ text }) => nameIn(text));
}

/** Each call of the model shows the chat's latest turns, as many as fit whole. */
function checkMemory({ updates, prompts }: Evidence): number[] {
  const memories = new Map<number, Update[]>();
  const expected = new Map<number, string>();
  // A message that is answered after a pause comes behind the note of that pause's end, which is the next update.
  const place = ({ id, answeredLate }: Update) => (answeredLate ? id + 1.5 : id);
  for (const update of updates.filter((update) => messagesOf(update) > 0).sort((a, b) => place(a) - place(b))) {
    const turns = [...(memories.get(update.chat) ?? []), update];
    if (asksModel(update))
      expected.set(update.id, turns.map(({ id, kind }) => (kind === 'resume' ? HANDED_BACK : id)).join());
    while (turns.reduce((sum, turn) => sum + messagesOf(turn), 0) > REMEMBERED_MESSAGES) turns.shift();
    memories.set(update.chat, turns);
  }
  return prompts.filter((prompt) => prompt.join() !== expected.get(prompt.at(-1)!)).map((prompt) => prompt.at(-1)!);
}

/** How many messages an update adds to its chat's memory. What a step answers adds none. */
function messagesOf(update: Update): number {
  if (update.paused || isStaffs(update)) return 1;
  if (callsTool(update)) return 4;
  return asksModel(update) ? 2 : 0;
}
