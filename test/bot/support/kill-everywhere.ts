// Plays each story in many chats at once, and holds each chat at another point. One SIGKILL then falls on all of them.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { compiled } from '../../host/support/compiled.js';
import type { TestDatabase } from '../../host/support/driver.js';
import type { Database } from '../../host/support/fleet.js';
import { OPTIMIZE_LATE } from '../../support/node-flags.js';

export interface Story {
  name: string;
  /** What people do, each time that the chat has come to rest. */
  acts: ((chat: Chat) => unknown)[];
  /** What they do while the bot is about to do something. */
  during?(chat: Chat, name: string, data: any): unknown;
  /** What they do once the bot is stuck, before another process takes over. */
  meanwhile?(chat: Chat): unknown;
}
const QUIET_MS = 30;
const STALL_MS = 60_000;

type Worker = ReturnType<typeof launch>;

export class Chat {
  /** What the bot has done, with `killed` among it. */
  readonly events: string[] = [];
  /** A deleted one has no text. */
  readonly posts: { id: string; text: string; buttons: { id: string; label: string }[] }[] = [];
  /** What each call of the model was given. */
  readonly prompts: { texts: string[]; results: any[] }[] = [];
  readonly acts: Story['acts'];
  /** What the bot was about to do. */
  killedBefore: string | undefined;
  isHeld = false;
  #points = 0;

  constructor(
    readonly id: string,
    readonly story: Story,
    readonly killAt: number,
    readonly tell: Worker['tell'],
  ) {
    this.acts = [...story.acts];
  }

  get points() {
    return this.#points;
  }

  count(event: string) {
    return this.events.filter((name) => name === event).length;
  }

  send(text: string, more = {}) {
    const id = `${this.id}-${this.events.push(`said ${text}`)}`;
    return this.tell('receive', { id, threadId: this.id, text, ...more });
  }

  /** Whether the chat gets past this point. */
  passes(name: string) {
    if (!this.isHeld && ++this.#points === this.killAt) {
      [this.isHeld, this.killedBefore] = [true, name];
      this.events.push('killed');
    }
    if (!this.isHeld) this.events.push(name);
    return !this.isHeld;
  }

  /** Plays the platform and the model's provider. */
  take(name: string, data: any) {
    if (name === 'model') this.prompts.push(data);
    const post = this.posts.find(({ id }) => id === data?.id);
    if (name === 'edit') Object.assign(post!, data);
    if (name === 'delete') post!.text = '';
    if (name !== 'post') return undefined;
    const id = `${this.id}-post-${this.posts.length}`;
    this.posts.push({ ...data, id });
    return { id };
  }
}

function launch(settings: object, chats: Map<string, Chat>, errors: string[], onMessage: () => void) {
  const child = fork(compiled('test/bot/support/long-task-bot.ts'), [JSON.stringify(settings)], {
    execArgv: OPTIMIZE_LATE,
  });
  const waiting: (() => void)[] = [];
  // Not `exit`, which can come before the last of its messages.
  const exited = once(child, 'close');
  const done = () =>
    Promise.race([
      new Promise<void>((resolve) => waiting.push(resolve)),
      exited.then(() => Promise.reject(new Error('The bot has ended.'))),
    ]);
  const loaded = done();
  async function hear({ done, error, ticket, chat: id, name, data }: any) {
    onMessage();
    if (error) return void errors.push(error);
    if (!id) return waiting[done]!();
    const chat = chats.get(id)!;
    if (!chat.isHeld) await chat.story.during?.(chat, name, data);
    if (chat.passes(name)) child.send({ ticket, answer: chat.take(name, data) });
  }
  child.on('message', (message) => void hear(message));
  async function kill() {
    child.kill('SIGKILL');
    await exited;
  }
  onTestFinished(kill);
  return {
    kill,
    async tell(command: string, data?: unknown) {
      await loaded;
      child.send({ ticket: waiting.length, command, data });
      await done();
    },
  };
}

/** On Postgres, the second process runs from the start. It gets all that people do, and takes the runs after the kill. */
export async function killEverywhere(
  database: Database,
  { query, endLeases }: TestDatabase,
  kind: string,
  stories: Story[],
) {
  const [chats, errors] = [new Map<string, Chat>(), [] as string[]];
  let heardAt = performance.now();
  const heard = () => void (heardAt = performance.now());
  const [first, second] = [1, 2].map(() => launch({ database, kind }, chats, errors, heard)) as [Worker, Worker];
  let receiver = 'path' in database ? first : second;

  function open(story: Story, killAt: number) {
    const chat = new Chat(`test:direct-${chats.size}`, story, killAt, (...given) => receiver.tell(...given));
    chats.set(chat.id, chat);
    return chat;
  }
  async function isAtRest() {
    const busy = await query("SELECT request FROM queue JOIN runs USING (seq) WHERE state <> 'waiting'");
    return busy.every(({ request }) => chats.get(JSON.parse(request).input.threadId)!.isHeld);
  }
  /** Waits for as long as the bots get on. It asks the store only in a lull, since asking slows them. */
  async function comeToRest() {
    for (heard(); ; ) {
      await sleep(QUIET_MS);
      const quietMs = performance.now() - heardAt;
      if (quietMs >= QUIET_MS && (await isAtRest())) return;
      if (quietMs > STALL_MS) throw new Error(`The bots are stuck. Their errors: ${errors.join('\n')}`);
    }
  }
  async function play() {
    for (;;) {
      await comeToRest();
      const acting = [...chats.values()].filter((chat) => chat.acts.length > 0 && chat.passes('rest'));
      if (acting.length === 0) return;
      await Promise.all(acting.map((chat) => chat.acts.shift()!(chat)));
    }
  }

  await first.tell('work');
  await first.tell('start');
  if (receiver === second) await second.tell('start');
  const unharmed = stories.map((story) => open(story, 0));
  await play();
  for (const { story, points } of unharmed) for (let point = 2; point <= points; point++) open(story, point);
  await play();
  const held = [...chats.values()].filter(({ isHeld }) => isHeld);
  await Promise.all(held.map((chat) => chat.story.meanwhile?.(chat)));

  await first.kill();
  for (const chat of held) chat.isHeld = false;
  await endLeases?.();
  await second.tell('work');
  if (receiver === first) await (receiver = second).tell('start');
  await play();
  await second.kill();
  return { chats: [...chats.values()], errors };
}
