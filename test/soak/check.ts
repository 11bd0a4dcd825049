import { checkTools, type ToolEvent } from './check-tools.js';
import type { Post } from './stand-ins.js';
import {
  asksModel,
  callsTool,
  HANDED_BACK,
  idIn,
  isStaffs,
  isWhole,
  nameIn,
  postsOf,
  queryOf,
  reminderOf,
  textOf,
  UNFINISHED,
  type Update,
} from './traffic.js';
import type { Ending } from './workers.js';

export interface Evidence {
  updates: Update[];
  /** What the store holds at the end. */
  runs: { text: string; status: string; skipped?: string; createdAt?: Date }[];
  /** In the order that the platform took them. */
  posts: Post[];
  /** The ids of the user's and staff's messages in each call of the model. */
  prompts: number[][];
  /** A line `<life> <text>` for each send that a process saw to its end, and `timeout <text>` for each that a timeout fell in. */
  sendLog: string[];
  toolEvents: ToolEvent[];
  /** The time that the model asked for, by the id of the update. */
  remindAt: Map<number, number>;
  ended: Map<number, Ending>;
}

export const REMEMBERED_MESSAGES = 4;
/** A run that the bot's own step answers is skipped under that name, which is as good as not skipped. */
const STEP = 'answerDirectly';
const DELAY_NOTICE = 'This is taking longer';

/** Returns the updates that break each promise, and counts the repeats that are allowed. */
export function check(evidence: Evidence) {
  const posts = checkPosts(evidence);
  const tools = checkTools(evidence.updates, evidence.toolEvents, evidence.ended);
  return {
    violations: {
      ...checkRuns(evidence, posts.latest),
      ...posts.violations,
      'reminded early': checkReminders(evidence),
      'wrongly remembered': checkMemory(evidence),
      ...tools.violations,
    },
    calls: tools.counts,
    repeats: posts.repeats,
  };
}

function checkPosts({ updates, posts, sendLog, ended }: Evidence) {
  const violations = {
    reordered: [] as string[],
    'repeated without cause': [] as string[],
    'answered in a pause': [] as string[],
    'stray posts': [] as string[],
  };
  const repeats = { kill: 0, stop: 0, timeout: 0, 'lost answer': 0 };

  const places = new Map(updates.flatMap(postsOf).map((name, place) => [name, place]));
  const logged = new Set(sendLog.map((line) => line.split(' ', 2).join(' ')));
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
    const ending = ended.get(earlier.life);
    const diedSince = ending && ending.at < post.at && earlier.life !== post.life;
    if (earlier.answerLost) repeats['lost answer']++;
    else if (diedSince && !logged.has(`${earlier.life} ${name}`)) repeats[ending.cause]++;
    else if (logged.delete(`timeout ${name}`)) repeats.timeout++;
    else violations['repeated without cause'].push(name);
  }
  return { violations, repeats, latest };
}

function checkRuns({ updates, runs }: Evidence, latestPosts: Map<string, Post>) {
  const violations = { lost: [] as string[], 'run twice': [] as string[], unanswered: [] as string[] };
  const stored = new Map<string, Evidence['runs']>();
  for (const run of runs) stored.set(nameIn(run.text), [...(stored.get(nameIn(run.text)) ?? []), run]);
  const arrived = (name: string) => isWhole(latestPosts.get(name)?.text ?? '');

  function expectRun(name: string, posts: string[], skipped = STEP) {
    const [run, ...others] = stored.get(name) ?? [];
    stored.delete(name);
    if (!run) violations.lost.push(name);
    else if (run.status !== 'done' || (run.skipped ?? STEP) !== skipped || !posts.every(arrived))
      violations.unanswered.push(name);
    if (others.length > 0) violations['run twice'].push(name);
  }
  for (const update of updates) {
    const { kind } = update;
    // In an outage, a question can expire before it is posted.
    const posts = postsOf(update).filter((name) => kind !== 'poll' || name !== queryOf(update));
    // A click on a question's button starts no run.
    if (kind === 'choice' && !posts.every(arrived)) violations.unanswered.push(textOf(update));
    if (kind !== 'resume' && kind !== 'choice') expectRun(textOf(update), posts, skippedAs(update));
    if (kind === 'remind') expectRun(reminderOf(update), [reminderOf(update)]);
  }
  return { ...violations, 'stray runs': [...stored.values()].flat().map(({ text }) => text) };
}

function skippedAs({ kind, paused, steered }: Update): string | undefined {
  if (paused) return 'paused';
  if (steered) return 'steered';
  return kind === 'typed' ? 'answered' : undefined;
}

/** A long queue can hide that a post is early. So this also reads when its run fell due, which is its `createdAt`. */
function checkReminders({ posts, runs, remindAt }: Evidence): string[] {
  return [...posts, ...runs.map(({ text, createdAt }) => ({ text, at: Number(createdAt) }))]
    .filter(({ text, at }) => text.startsWith('reminder-') && at < (remindAt.get(idIn(text)) ?? Infinity))
    .map(({ text }) => nameIn(text));
}

/** Each call of the model shows the chat's latest turns, as many as fit whole, and those that are unfinished. */
function checkMemory({ updates, prompts }: Evidence): number[] {
  const memories = new Map<number, Update[]>();
  const expected = new Map<number, string>();
  // A message that is answered after a pause comes behind the note of that pause's end, which is the next update.
  const place = ({ id, answeredLate }: Update) => (answeredLate ? id + 1.5 : id);
  for (const update of updates.filter((update) => messagesOf(update) > 0).sort((a, b) => place(a) - place(b))) {
    const turns = memories.get(update.chat) ?? [];
    const prompt = [...turns.flatMap(idsOf), update.id];
    if (asksModel(update)) expected.set(update.id, prompt.join());
    if (update.kind === 'ask') expected.set(update.id + 1, [...prompt, update.id + 1].join());
    turns.push(update);
    while (!update.steered && turns.reduce((sum, turn) => sum + messagesOf(turn), 0) > REMEMBERED_MESSAGES)
      turns.shift();
    memories.set(update.chat, turns);
  }
  return prompts.filter((prompt) => prompt.join() !== expected.get(prompt.at(-1)!)).map((prompt) => prompt.at(-1)!);
}

/** What a finished turn brings to a prompt. An answer is in the turn that asked for it. */
function idsOf({ id, kind, steered }: Update): number[] {
  if (kind === 'resume') return [HANDED_BACK];
  if (kind === 'ask') return [id, id + 1];
  return steered ? [id, UNFINISHED] : [id];
}

/** How many messages an update adds to its chat's memory. What a step answers adds none. */
function messagesOf(update: Update): number {
  if (update.paused || isStaffs(update)) return 1;
  if (update.steered) return 6;
  if (callsTool(update)) return 4;
  return asksModel(update) ? 2 : 0;
}
